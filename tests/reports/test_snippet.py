import numpy as np
import pytest

from dpviz.data.catalogue import load
from dpviz.data.reading import read_table
from dpviz.data.upload import as_dataset
from dpviz.modes.settings import Settings
from dpviz.modes.settings_file import SettingsFile, TunedOn
from dpviz.reports.snippet import SETTINGS_FILE, catalogue_snippet, own_data_snippet
from dpviz.study.lab import Lab


def assert_repeats(code, names, expected):
    exec(code, names)
    assert expected.trajectories.size
    np.testing.assert_array_equal(names["model"].result_.trajectories, expected.trajectories)


@pytest.mark.parametrize(
    ("key", "parameters", "task", "settings"),
    [
        ("corners", {}, "modes", Settings()),
        ("mixture", {"n": 900, "separation": 6.25}, "clusters", Settings(0.9, 0, "paper", (1.1, 1.3), 4, 0.5, steps=5)),
        ("old-faithful", {}, "modes", Settings(epsilon=3, n_modes=2)),
        ("fork", {"n": 3000}, "regression", Settings(epsilon=2)),
    ],
)
def test_the_snippet_repeats_the_run_exactly(key, parameters, task, settings):
    dataset = load(key, **parameters)
    code = catalogue_snippet(key, parameters, dataset, task, settings, 7)
    assert_repeats(code, {}, Lab(dataset).private(task, settings, 7))


def test_an_uploads_snippet_repeats_the_run_once_its_owner_fills_it_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "people.csv"
    np.savetxt(file, load("corners").values, delimiter=",", header="age,pay", comments="")
    dataset, settings = as_dataset(read_table(file, ["age", "pay"], strict=False), "people"), Settings(bandwidth=1.2)
    (tmp_path / SETTINGS_FILE).write_text(SettingsFile("modes", settings, TunedOn.of(dataset)).to_json())
    blanks = {"FILE": "people.csv", "COLUMNS": ["age", "pay"], "LOW": dataset.low, "HIGH": dataset.high}
    assert_repeats(own_data_snippet("modes", 2), blanks, Lab(dataset).private("modes", settings, 2))
