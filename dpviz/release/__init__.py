"""Real releases: the ledger and stand-in data."""
