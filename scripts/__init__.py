"""What `scripts/run` and `scripts/test` do once there is a Python environment."""
