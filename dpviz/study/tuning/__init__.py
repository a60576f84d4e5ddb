"""Many simulated runs at once: sweeps, where the error comes from, what a target needs, and rates."""
