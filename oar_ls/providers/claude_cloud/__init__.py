"""Claude Cloud, on Managed Agents."""
