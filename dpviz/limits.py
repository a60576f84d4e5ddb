"""The largest inputs that dpviz accepts; docs/limits.md explains them."""

MAX_COLUMNS = 64
MAX_GRID_COLUMNS = 3  # a full grid over more columns has too many cells

EPSILON_RANGE = (1e-3, 1e9)
DELTA_RANGE = (0.0, 0.1)
CLIP_RANGE = (0.01, 10.0)
STEP_SIZE_RANGE = (0.01, 4.0)
START_SHARE_RANGE = (0.02, 0.98)
SUPPRESSION_RADIUS_RANGE = (0.0, 100.0)
MAX_STEPS = 200
MAX_STARTS = 256
MAX_MODES = 100

SIMULATED_ROWS_RANGE = (10, 1_000_000)
