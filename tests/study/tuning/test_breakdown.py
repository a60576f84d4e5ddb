from dataclasses import replace

import numpy as np

from dpviz.modes.settings import Settings
from dpviz.study.tuning.breakdown import Breakdown
from dpviz.study.tuning.dials import Dial
from tests.study.tuning.benches import bench_for, finished


def parts_of(bench, dial, runs=3, **settings):
    study = Breakdown.of(bench, "modes", Settings(**settings), dial.name, runs)
    study = replace(study, dial=dial, population=study.population and 200_000)
    return study.parts(finished(bench, study))


def test_bias_is_the_shift_that_smoothing_gives_a_skewed_peak():
    grid = np.linspace(-4, 10, 2801)
    smoothed = np.exp(-0.5 * (grid[:, None] - grid) ** 2) @ np.exp(-grid - np.exp(-grid))  # Gumbel, bandwidth 1
    shift = np.sqrt(2) * grid[np.argmax(smoothed)]
    parts = parts_of(bench_for("skewed", 3000), Dial("bandwidth", (0.25, 1.0)), epsilon=5)
    assert abs(parts["bias"][1] - shift) < 0.1 * shift
    assert parts["bias"][0] < parts["sampling"][0]
    assert parts["bias"][1] > 3 * parts["sampling"][1]


def test_an_even_bump_shows_no_bias_and_only_noise_follows_epsilon():
    parts = parts_of(bench_for("corners"), Dial("epsilon", (0.2, 20.0)), bandwidth=1.0)
    assert parts["noise"][0] > 5 * parts["noise"][1]
    for name in ("bias", "sampling", "clipping"):
        assert parts[name][0] == parts[name][1]
    assert parts["bias"][0] < 0.2 * parts["sampling"][0]


def test_a_loose_clip_bound_trades_clipping_for_noise():
    parts = parts_of(bench_for("corners"), Dial("clip", (0.1, 4.0)), recipe="paper")
    assert parts["clipping"][0] > 10 * parts["clipping"][1]
    assert parts["noise"][1] > 2 * parts["noise"][0]


def test_real_rows_have_no_bias_or_sampling_part():
    assert set(parts_of(bench_for("old-faithful"), Dial("epsilon", (1.0,)), 1)) == {"total", "noise", "clipping"}
