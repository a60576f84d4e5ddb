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

MAX_FILE_BYTES = 10 * 10**9
MAX_UPLOAD_BYTES = 200 * 10**6
MAX_ROWS = 100_000_000
MAX_VALUES = 400_000_000  # rows times chosen columns; each takes 8 bytes
MAX_UPLOAD_VALUES = 40_000_000
MAX_FILE_COLUMNS = 20_000
MAX_LINE_CHARACTERS = 1_000_000
MAX_PARQUET_CELL_BYTES = 256
MAX_PARQUET_TEXT_BYTES = 100 * 10**6  # unpacked, in a column of a row group, beyond what its cells may hold
MAX_HEADER_ROW = 100
MAX_WORKBOOK_BYTES = 400 * 10**6  # unpacked
MAX_WORKBOOK_CELLS = 25_000_000  # up to the last row and column in use, empty cells included
MAX_SETTINGS_BYTES = 100_000
MAX_DATASET_NAME = 100  # characters
MAX_PACKAGE_BYTES = 20 * 10**6  # of a results.json
MAX_SWEEP_RUNS = 100_000
MAX_LIVE_EFFORT = 5e8  # cells of rows × (columns + 1) × starts × steps, for one run in Explore

# For the server and its workers. A fit's matrices are small, so more threads only spin on cores that others need.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
