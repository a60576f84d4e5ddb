import csv
import io
import re
import shlex
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from dpviz import PrivateMeanShift
from dpviz.cli import inputs, main
from dpviz.data import bundled
from dpviz.data.catalogue import load
from dpviz.modes.settings import Settings
from dpviz.modes.settings_file import SettingsFile, TunedOn

CORNERS = load("corners")
FRAME = pd.DataFrame(CORNERS.values.round(4), columns=["x", "y"])
BOX = "--column x=-7:7 --column y=-7:7"


@pytest.fixture
def simulate(capsys):
    """Runs the command, and gives its status, the rows of its CSV and its messages."""

    def run(path, words):
        status = main(["simulate", str(path), *shlex.split(words)])
        out, err = capsys.readouterr()
        return status, list(csv.reader(io.StringIO(out))), err

    return run


@pytest.fixture(scope="module")
def corners(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "corners.csv"
    FRAME.to_csv(path, index=False)
    return path


def numbers(rows):
    return np.array(rows[1:], dtype=float)


def test_the_modes_are_the_librarys_own(simulate, corners):
    status, rows, messages = simulate(corners, f"{BOX} --epsilon 1 --seed 5")
    assert (status, rows[0]) == (0, ["x", "y"])
    assert np.array_equal(numbers(rows), PrivateMeanShift(bounds=(-7, 7), random_state=5).fit(FRAME).modes_)
    assert cdist(CORNERS.true_modes, numbers(rows)).min(axis=1).max() < 0.6
    assert "not private" in messages
    assert simulate(corners, f"{BOX} --seed 6")[1] != rows


def test_every_format_gives_the_same_output(simulate, corners, tmp_path):
    FRAME.to_parquet(tmp_path / "a.parquet")
    FRAME.to_excel(tmp_path / "b.xlsx", startrow=2)
    FRAME.rename(columns=str.upper).to_csv(tmp_path / "c.csv", sep=";", decimal=",", encoding="utf-16")
    expected = simulate(corners, BOX)
    assert [simulate(path, BOX) for path in tmp_path.iterdir()] == [expected] * 3


def test_clusters_come_with_their_sizes(simulate, corners):
    _, rows, _ = simulate(corners, f"{BOX} --task clusters --epsilon 5")
    assert rows[0] == ["x", "y", "size"]
    assert numbers(rows)[:, 2] == pytest.approx([750] * 4, rel=0.15)


def test_regression_on_dates_prints_dates(simulate):
    columns = "--column date=2001-01-01T00:00:2017-01-01 --column 'riders (thousands)=0:30'"
    _, rows, _ = simulate(bundled.FOLDER / "ridership.csv", f"{columns} --task regression --epsilon 10")
    assert rows[0] == ["date", "riders (thousands)", "branch"]
    riders = [float(row[1]) for row in rows[1:] if "2009" < row[0] < "2013"]
    assert min(riders) < 8 < 15 < max(riders)


def test_options_override_a_settings_file(simulate, corners, tmp_path):
    saved = tmp_path / "settings.json"
    saved.write_text(SettingsFile("clusters", Settings(epsilon=3, bandwidth=(1, 1.5)), TunedOn("upload")).to_json())
    spelled_out = simulate(corners, f"{BOX} --task clusters --epsilon 2 --bandwidth 1,1.5")
    assert simulate(corners, f"{BOX} --settings '{saved}' --epsilon 2") == spelled_out


def test_one_person_with_many_rows_makes_no_mode(simulate, tmp_path):
    loud = pd.DataFrame({"x": [0.0] * 1000, "y": 0.0, "id": "loud"})
    pd.concat([FRAME.assign(id=FRAME.index), loud]).to_csv(path := tmp_path / "people.csv")
    by_row, by_person = (numbers(simulate(path, f"{BOX} {unit}")[1]) for unit in ("", "--person-column id"))
    assert np.linalg.norm(by_row, axis=1).min() < 1 < np.linalg.norm(by_person, axis=1).min()


def test_the_documented_group_by_gives_the_modes_of_the_rows(simulate, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "large-data.md").read_text(encoding="utf-8")
    query = re.search(r"```sql\n(.*?)```", page, re.DOTALL)[1]
    words = re.search(r"dpviz simulate cells.parquet (.*)", page)[1]
    rng = np.random.default_rng(0)
    centres, spread = np.array([[30, 40_000], [60, 120_000]]), np.array([5, 12_000])
    people = pd.DataFrame(centres[np.arange(200_000) % 2] + spread * rng.normal(size=(200_000, 2)))
    people.columns = ["age", "income"]
    people.iloc[::1000] = [[np.nan, 1], [150, 1]] * 100
    people.to_parquet(tmp_path / "rows.parquet")
    with duckdb.connect() as database:
        database.register("people", people)
        cells = database.execute(query).df()
    cells.to_parquet(tmp_path / "cells.parquet")

    from_cells = numbers(simulate(tmp_path / "cells.parquet", words)[1])
    from_rows = numbers(simulate(tmp_path / "rows.parquet", words.replace("--count-column n", ""))[1])

    assert len(cells) < 0.5 * len(people)
    assert from_cells.shape == from_rows.shape == (2, 2)
    assert cdist(from_cells / spread, from_rows / spread).min(axis=1).max() < 0.02


def test_rows_left_out_are_reported(simulate, tmp_path):
    (path := tmp_path / "few.csv").write_text("x,y\n1,2\nn/a,3\n9,0\n")
    status, rows, messages = simulate(path, BOX)
    assert (status, rows) == (0, [["x", "y"]])
    for message in ("no value in 'x': row 3", "bounds of 'x' leave out 1", "Nothing stood out"):
        assert message in messages


def test_a_large_file_shows_progress(simulate, corners, monkeypatch):
    assert "%" not in simulate(corners, BOX)[2]
    monkeypatch.setattr(inputs, "_LARGE_FILE_BYTES", 0)
    assert re.search(r"Reading +\d+% ", simulate(corners, BOX)[2])


def test_a_name_that_is_a_formula_stays_text(simulate, tmp_path):
    (path := tmp_path / "odd.csv").write_text("=1+1,a;@b\n1,2\n")
    assert simulate(path, "--column '=1+1=0:3' --column 'a;@b=0:3' --delimiter ,")[1][0] == ["'=1+1", "a;'@b"]


@pytest.mark.parametrize(
    ("content", "words", "cause"),
    [
        (None, BOX, "Cannot open"),
        (None, "--column x", "Give the bounds of 'x'"),
        (None, "--column x=5:1", "LOW below HIGH"),
        (None, "--column x=0:inf", "LOW:HIGH"),
        (None, f"{BOX} --epsilon -1", "epsilon must be"),
        (None, f"{BOX} --bandwidth 1,2,3", "bandwidth must be"),
        (None, f"{BOX} --seed -1", "seed"),
        (None, "--column x=0:1 --task regression", "two columns"),
        ("x,y\n1,2", "--column x=0:1 --column X=0:1", "chosen twice"),
        ("x;y\n1.234;2", BOX, "'1.234' (row 2) can be read in more than one way. State the decimal mark. (--decimal"),
        ("x,y\n2024-01-31,2", BOX, "give its bounds as dates"),
        ("x,y\n45322,2", "--column x=2024-01-01:2025-01-01", "'x' is not a date: '45322'"),
    ],
)
def test_bad_input_is_one_line_that_names_the_cause(simulate, tmp_path, content, words, cause):
    if content:
        (tmp_path / "file.csv").write_text(content)
    status, rows, messages = simulate(tmp_path / "file.csv", words)
    assert (status, rows, messages.count("\n")) == (2, [], 1)
    assert cause in messages


def test_the_command_runs_anywhere_without_scikit_learn(corners, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "dpviz", "simulate", corners, *BOX.split()]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert len(run.stdout.splitlines()) == 5
    assert "sklearn" not in run.stderr
