"""The Explore page: one simulated run, live, beside its baseline."""
