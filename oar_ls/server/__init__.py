"""Assembles the parts into a process that serves one client over stdio."""
