import gc
import weakref

import numpy as np
import pytest

from dpviz import PrivateMeanShift
from dpviz.data.catalogue import load
from dpviz.modes.settings import Settings
from dpviz.study.lab import Lab, run_baseline
from dpviz.study.outcome import Outcome
from dpviz.study.replay import clipped_share, selection_chances


@pytest.fixture(scope="module")
def lab():
    return Lab(load("corners"))


@pytest.mark.parametrize("recipe", ["auto", "paper"])
def test_the_baseline_has_no_noise_or_clipping_whatever_the_privacy_settings(lab, recipe):
    strict = run_baseline(lab.rows, "modes", Settings(0.05, 0, recipe, clip=0.02))
    np.testing.assert_array_equal(strict.modes, lab.baseline("modes", Settings(10, recipe=recipe)).modes)
    assert len(strict.modes) == 4
    assert not strict.step_noise.any()
    assert clipped_share(lab, strict) == 0


def test_a_private_run_is_the_estimators(lab):
    model = PrivateMeanShift(epsilon=0.5, bounds=(lab.box.low, lab.box.high), random_state=3).fit(lab.dataset.values)
    np.testing.assert_array_equal(lab.private("modes", Settings(0.5), 3).modes, model.modes_)


def test_more_rows_are_clipped_under_a_lower_bound(lab):
    low, middle, high = (clipped_share(lab, lab.private("modes", Settings(clip=c), 0)) for c in (0.02, 0.55, 5))
    assert low > 0.9
    assert low > middle > high == 0


def test_replayed_chances_are_those_with_which_starts_are_drawn():
    lab = Lab(load("one-column", n=300))
    settings = Settings(0.3, recipe="paper", bandwidth=1.0, n_starts=1, steps=1)
    runs = [lab.private("modes", settings, seed) for seed in range(400)]
    (chances,) = selection_chances(lab, runs[0])
    cells = (lab.box.to_unit(np.array([run.starts[0] for run in runs]))[:, 0] * len(chances)).astype(int)
    drawn = np.bincount(cells, minlength=len(chances)) / len(runs)
    assert np.abs(np.cumsum(drawn - chances)).max() < 0.08 < np.abs(np.cumsum(drawn - 1 / len(chances))).max()


def test_the_mean_fit_runs_between_two_branches():
    lab = Lab(load("sines"))
    for x, y in lab.mean_fit(np.array([0.02, 0.2]))[10:-10:20]:
        assert y == pytest.approx(lab.dataset.true_branches(x).mean(), abs=0.2)


def test_a_dropped_lab_frees_its_rows_without_the_garbage_collector():
    gc.disable()
    try:
        outcome = Outcome.of(Lab(load("corners")), "modes", Settings(), 0)
        rows = weakref.ref(outcome.lab.rows)
        del outcome
        assert rows() is None
    finally:
        gc.enable()
