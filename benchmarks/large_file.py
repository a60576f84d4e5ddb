"""Peak memory and time of the command line on a large Parquet file: `python -m benchmarks.large_file`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dpviz.data.catalogue import load

_GROUP_ROWS = 1_000_000
_COLUMNS = ["--column", "x=-7:7", "--column", "y=-7:7"]
_CASES = {
    "modes": [],
    "modes, paper's recipe": ["--recipe", "paper"],
    "modes, three columns": ["--column", "z=-7:7"],
    "modes, with a person column": ["--person-column", "person"],
    "clusters": ["--task", "clusters"],
    "regression": ["--task", "regression"],
}


def write_file(path: Path, n_rows: int) -> None:
    """Three columns of bumps, and a text id that about three rows share."""
    schema = pa.schema(dict.fromkeys("xyz", pa.float64()) | {"person": pa.string()})
    with pq.ParquetWriter(path, schema) as writer:
        for start in range(0, n_rows, _GROUP_ROWS):
            values = load("three-columns", n=max(min(_GROUP_ROWS, n_rows - start), 10), seed=start).values
            people = np.random.default_rng(start).integers(10**9, 10**9 + n_rows // 3, len(values))
            writer.write_table(pa.table([*values.T, pa.array(people).cast(pa.string())], schema=schema))


def measure(*words: str | Path) -> tuple[float, float]:
    """Seconds, and peak resident gigabytes, of one Python process."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(map(str, words))}")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    n_rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.parquet")
        write_file(path, n_rows)
        loading, memory = measure("-c", f"import pandas; pandas.read_parquet({str(path)!r}, columns=['x', 'y'])")
        print(f"| {n_rows:,} rows | peak memory, GB | seconds | time against pandas |\n|---|---|---|---|")
        print(f"| pandas, only loading two columns | {memory:.2f} | {loading:.1f} | 1.0 |")
        runs = {f"simulate {name}": ["simulate", path, *_COLUMNS, *words] for name, words in _CASES.items()}
        spending = ["--epsilon", "1", "--budget", "1", "--ledger", f"{folder}/ledger", "--out", f"{folder}/package"]
        runs["release modes, with private bounds"] = ["release", path, "--column", "x", "--column", "y", *spending]
        for name, words in runs.items():
            seconds, memory = measure("-m", "dpviz", *words)
            print(f"| {name} | {memory:.2f} | {seconds:.1f} | {seconds / loading:.1f} |", flush=True)


if __name__ == "__main__":
    main()
