import numpy as np

from dpviz.charts.run_scene import run_scene
from dpviz.data.catalogue import load
from dpviz.modes.settings import Settings
from dpviz.study.lab import Lab
from dpviz.study.outcome import Outcome


def baseline_walks(key, task):
    lab = Lab(load(key))
    scene = run_scene(Outcome.of(lab, task, Settings(), 0))
    paths = next(layer["paths"] for layer in scene.panels[1].layers if "trail" in layer)
    return lab.dataset, lab.box.from_unit(np.array(paths))


def test_walkers_end_near_the_modes():
    dataset, paths = baseline_walks("corners", "modes")
    first, last = (np.linalg.norm(paths[:, at, None] - dataset.true_modes, axis=2).min(axis=1) for at in (0, -1))
    assert np.median(last) < 0.4 < 1.5 < np.median(first)


def test_for_regression_they_slide_vertically():
    _, paths = baseline_walks("sines", "regression")
    assert not np.ptp(paths[..., 0], axis=1).any()
    assert np.median(np.ptp(paths[..., 1], axis=1)) > 0.1
