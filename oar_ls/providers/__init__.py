"""The vendors: a catalog row for each provider, and an adapter for each runtime."""
