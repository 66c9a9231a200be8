"""Measures oar-ls beside its peers, and on large inputs: `python -m benchmarks --help`."""
