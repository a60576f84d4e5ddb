"""Simulations that may look at rows: baselines, errors, sweeps and the attack."""
