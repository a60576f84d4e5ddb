import subprocess
import sys

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.spatial.distance import cdist

from dpviz.data import bundled
from dpviz.data.catalogue import CATALOGUE, entries_for, load
from dpviz.data.dates import as_datetimes, date_text, days_from_iso
from dpviz.data.mixture import Mixture
from dpviz.errors import InputError

SIMULATED = [key for key, entry in CATALOGUE.items() if entry.origin == "simulated"]


@pytest.mark.parametrize("key", CATALOGUE)
def test_nearly_all_rows_lie_within_the_bounds(key):
    data = load(key)
    assert data.title == CATALOGUE[key].title
    assert data.values.shape[1] == len(data.columns) == len(data.low) == len(data.high)
    inside = ((data.low <= data.values) & (data.values <= data.high)).all(axis=1)
    assert inside.mean() >= (1 if data.origin == "bundled" else 0.995)
    assert data.true_classes is None or data.true_classes.shape == (len(data.values),)


@pytest.mark.parametrize("key", SIMULATED)
def test_a_seed_repeats_its_rows_and_more_rows_extend_them(key):
    few = load(key, n=100, seed=3).values
    assert np.array_equal(few, load(key, n=200, seed=3).values[:100])
    assert not np.array_equal(few, load(key, n=100, seed=4).values)


@pytest.mark.parametrize("key", [key for key in SIMULATED if "modes" in CATALOGUE[key].tasks and key != "noise"])
def test_rows_are_denser_at_each_true_mode_than_beside_it(key):
    data = load(key, n=150_000)
    d = data.values.shape[1]
    step = (data.high - data.low).min() / 20
    width = step / 3 if d <= 3 else step
    for mode in data.true_modes:
        points = mode + step * np.vstack([np.zeros(d), np.eye(d), -np.eye(d)])
        near = data.values[np.abs(data.values - mode).max(axis=1) < step + 4 * width]
        density = np.exp(-cdist(points, near, "sqeuclidean") / (2 * width**2)).sum(axis=1)
        assert density.argmax() == 0


@pytest.mark.parametrize("freedom", [None, [3, 7]])
def test_overlapping_bumps_have_modes_where_an_optimiser_finds_them(freedom):
    centres, scales, weights = np.array([[0, 0], [3, 1]]), [1, 0.7], [0.6, 0.4]
    shapes = [stats.norm()] * 2 if freedom is None else [stats.t(v) for v in freedom]

    def depth(x):
        parts = zip(weights, shapes, centres, scales, strict=True)
        return -np.log(sum(w * np.prod(shape.pdf((x - c) / s) / s) for w, shape, c, s in parts))

    modes = Mixture.of(centres, scales, weights, freedom).modes()
    assert modes == pytest.approx(np.array([optimize.minimize(depth, centre).x for centre in centres]), abs=1e-4)
    assert np.abs(modes - centres).max() > 1e-3


@pytest.mark.parametrize(("separation", "n_modes"), [(1, 1), (2, 1), (2.25, 2), (10, 2)])
def test_two_equal_bumps_fuse_at_two_standard_deviations(separation, n_modes):
    assert len(load("mixture", n=10, bumps=2, separation=separation).true_modes) == n_modes


@pytest.mark.parametrize("key", ["crescent", "wide-and-narrow"])
def test_the_nearest_centre_mislabels_the_awkward_clusters(key):
    data = load(key)
    assert (cdist(data.values, data.true_modes).argmin(axis=1) != data.true_classes).mean() > 0.05


@pytest.mark.parametrize(
    ("key", "x", "n_branches"),
    [("sines", 0.2, 2), ("bands", 0.1, 1), ("bands", 0.4, 2), ("bands", 0.9, 1), ("fork", 0.33, 1), ("fork", 0.8, 2)],
)
def test_true_branches_run_through_the_rows(key, x, n_branches):
    data = load(key, n=100_000)
    branches = data.true_branches(x)
    y = data.values[np.abs(data.values[:, 0] - x) < 0.01, 1]
    nearest = np.abs(y[:, None] - branches).argmin(axis=1)
    assert [y[nearest == i].mean() for i in range(n_branches)] == pytest.approx(list(branches), abs=0.03)


@pytest.mark.parametrize("settings", [{"n": 10**9}, {"n": 50.5}, {"bumps": 0}, {"separation": float("nan")}])
def test_a_parameter_out_of_range_is_refused_by_name(settings):
    with pytest.raises(InputError, match=f"{next(iter(settings))} must be"):
        load("mixture", **settings)


def test_an_unknown_key_lists_the_known_ones():
    with pytest.raises(InputError, match="corners"):
        load("corner")


def test_regression_is_offered_only_two_column_data():
    assert {len(entry.load(n=10).columns) for entry in entries_for("regression")} == {2}


def test_bundled_classes_and_dates_keep_their_meaning():
    penguins, ridership = load("penguins"), load("ridership")
    assert dict(zip(penguins.class_names, np.bincount(penguins.true_classes), strict=True))["Chinstrap"] == 68
    assert ridership.date_columns == ("date",)
    assert date_text(ridership.values[0, 0], with_time=False) == "2001-01-22"
    assert np.array_equal(
        np.is_busday(as_datetimes(ridership.values[:, 0]).astype("M8[D]")), ridership.true_classes == 0
    )


def test_a_time_of_day_survives_the_trip_through_days():
    assert date_text(days_from_iso("1969-07-20T22:17:40+02:00")) == "1969-07-20 20:17:40"


def test_every_bundled_file_is_credited():
    credits = (bundled.FOLDER / "README.md").read_text(encoding="utf-8")
    files = [path.name for path in bundled.FOLDER.glob("*.csv")]
    assert len(files) == len(bundled.ENTRIES)
    assert all(name in credits for name in files)


def test_the_catalogue_loads_without_heavy_libraries():
    code = "import sys, dpviz.data.catalogue as c; c.load('penguins'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "scipy", "sklearn", "pyarrow"} & set(modules)
