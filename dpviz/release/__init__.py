"""Real releases: secure noise, charged to a ledger that outlives the process."""
