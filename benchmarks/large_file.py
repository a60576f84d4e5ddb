"""Peak memory and time of the command line on a large file: `python -m benchmarks.large_file`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from dpviz.data.catalogue import load

_GROUP_ROWS = 1_000_000
_COLUMNS = ["--column", "x=-7:7", "--column", "y=-7:7"]
_CASES = {
    "modes": [],
    "modes, paper's recipe": ["--recipe", "paper"],
    "modes, three columns": ["--column", "z=-7:7"],
    "modes, four columns": [word for name in "zu" for word in ("--column", f"{name}=-7:7")],
    "modes, six columns": [word for name in "zuvw" for word in ("--column", f"{name}=-7:7")],
    "modes, with a person column": ["--person-column", "person"],
    "clusters": ["--task", "clusters"],
    "regression": ["--task", "regression"],
}


def write_file(path: Path, n_rows: int) -> None:
    """Three columns of bumps, three of noise, and a text id that about three rows share."""
    schema = pa.schema(dict.fromkeys("xyzuvw", pa.float64()) | {"person": pa.string()})
    with pq.ParquetWriter(path, schema) as writer:
        for start in range(0, n_rows, _GROUP_ROWS):
            values = load("three-columns", n=max(min(_GROUP_ROWS, n_rows - start), 10), seed=start).values
            random = np.random.default_rng(start)
            noise = random.normal(size=(3, len(values)))
            people = random.integers(10**9, 10**9 + n_rows // 3, len(values))
            writer.write_table(pa.table([*values.T, *noise, pa.array(people).cast(pa.string())], schema=schema))


def copy_as_csv(parquet: Path, path: Path) -> None:
    file = pq.ParquetFile(parquet, pre_buffer=False)  # a child inherits the peak memory of this process
    with arrow_csv.CSVWriter(
        path, file.schema_arrow, write_options=arrow_csv.WriteOptions(quoting_style="none")
    ) as writer:
        for batch in file.iter_batches():
            writer.write_batch(batch)


def measure(*words: str | Path) -> tuple[float, float]:
    """Seconds, and peak resident gigabytes, of one Python process."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(map(str, words))}")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def compare(kind: str, pandas_call: str, runs: dict[str, list[str | Path]]) -> None:
    loading, memory = measure("-c", f"import pandas; pandas.{pandas_call}")
    print(f"| pandas, only loading two columns of {kind} | {memory:.2f} | {loading:.1f} | 1.0 |")
    for name, words in runs.items():
        seconds, memory = measure("-m", "dpviz", *words)
        print(f"| {name} | {memory:.2f} | {seconds:.1f} | {seconds / loading:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    n_rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.parquet")
        write_file(path, n_rows)
        runs = {f"simulate {name}": ["simulate", path, *_COLUMNS, *words] for name, words in _CASES.items()}
        spending = ["--epsilon", "1", "--budget", "2", "--ledger", f"{folder}/ledger", "--out"]
        runs["release modes, with private bounds"] = [
            "release",
            path,
            "--column",
            "x",
            "--column",
            "y",
            *spending,
            f"{folder}/1",
        ]
        runs["release modes, four columns"] = [
            "release",
            path,
            *_COLUMNS,
            *_CASES["modes, four columns"],
            *spending,
            f"{folder}/2",
        ]
        print(f"| {n_rows:,} rows | peak memory, GB | seconds | time against pandas |\n|---|---|---|---|")
        compare("Parquet", f"read_parquet({str(path)!r}, columns=['x', 'y'])", runs)
        copy_as_csv(path, text := path.with_suffix(".csv"))
        compare(
            "CSV",
            f"read_csv({str(text)!r}, usecols=['x', 'y'])",
            {"simulate modes, from CSV": ["simulate", text, *_COLUMNS]},
        )


if __name__ == "__main__":
    main()
