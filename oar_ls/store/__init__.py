"""What is kept on disk, and how the servers of one user share it."""
