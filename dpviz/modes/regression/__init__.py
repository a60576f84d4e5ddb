"""Modal regression (DP-PMS): the conditional modes of y along x, linked into branches."""
