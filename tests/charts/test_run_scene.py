import json
import weakref
from base64 import b64decode

import numpy as np
import pytest

from dpviz.app.explore.controls import folded_sliders, main_sliders
from dpviz.app.explore.verdict import verdict
from dpviz.charts import palette
from dpviz.charts.run_scene import run_scene
from dpviz.charts.scene import Axis, View
from dpviz.data.catalogue import load
from dpviz.data.dataset import Dataset
from dpviz.modes.settings import Settings
from dpviz.study.lab import Lab
from dpviz.study.outcome import Outcome

SHAPES = [
    ("modes", 1),
    ("modes", 3),
    ("modes", 5),
    ("clusters", 1),
    ("clusters", 2),
    ("clusters", 5),
    ("regression", 2),
]
AWKWARD_ROWS = {
    "none in the bounds": lambda d: np.full((3, d), 9.0),
    "one": lambda d: np.full((1, d), 0.5),
    "all alike": lambda d: np.full((500, d), 1.0),
    "two bumps": lambda d: np.random.default_rng(0).normal([[0.3], [0.7]], 0.04, (300, 2, d)).reshape(-1, d),
}


@pytest.mark.parametrize("recipe", ["auto", "paper"])
@pytest.mark.parametrize(("task", "d"), SHAPES)
@pytest.mark.parametrize("rows", AWKWARD_ROWS)
def test_any_outcome_can_be_drawn_and_told(rows, task, d, recipe):
    lab = Lab(Dataset("t", "upload", tuple("abcde"[:d]), AWKWARD_ROWS[rows](d), np.zeros(d), np.ones(d)))
    outcome = Outcome.of(lab, task, Settings(2, recipe=recipe), 0)
    scene = run_scene(outcome, (d - 1, 0) if d > 2 else (0, 1), [outcome.private])
    sliders = [slider.payload() for slider in main_sliders(outcome) + folded_sliders(outcome)]
    json.dumps([scene.payload(), sliders], allow_nan=False)
    packed = [layer["points"] for panel in scene.panels for layer in panel.layers if layer["kind"] == "paths"]
    assert np.isfinite(np.frombuffer(b"".join(map(b64decode, packed)), "<f4")).all()
    assert all(layer.get("enter", 0) < len(scene.beats) for panel in scene.panels for layer in panel.layers)
    assert not scene.savable
    assert "nan" not in verdict(outcome).split("<img")[0]


def test_modes_are_drawn_where_they_lie_in_the_chosen_columns():
    outcome = Outcome.of(Lab(load("three-columns")), "modes", Settings(), 0)
    scene = run_scene(outcome, (2, 0))
    drawn = next(one for one in scene.panels[0].layers if one["kind"] == "marks" and one["color"] == palette.PRIVATE)
    positions = [scene.view.from_unit(point) for point in drawn["points"]]
    np.testing.assert_allclose(positions, outcome.private.modes[:, [2, 0]], atol=1e-3)


def test_a_slider_gives_a_new_result_and_new_noise_a_new_story():
    lab = Lab(load("corners"))
    first, moved, redrawn = (run_scene(Outcome.of(lab, "modes", Settings(e), s)) for e, s in ((1, 0), (2, 0), (1, 1)))
    assert len({first.stamp, moved.stamp, redrawn.stamp}) == 3
    assert first.story == moved.story != redrawn.story


def test_the_picture_of_many_rows_is_no_larger_than_that_of_few():
    outcomes = (Outcome.of(Lab(load("corners", n=n)), "modes", Settings(), 0) for n in (5000, 200_000))
    few, many = (len(json.dumps(run_scene(outcome).payload())) for outcome in outcomes)
    assert many < 1.5 * few


def test_cells_are_sent_from_the_top_left():
    layer = View(Axis("x", 0, 1), Axis("y", 0, 1)).cells(np.array([[0, 1], [0, 0], [0, 0]]), "#000000")
    assert list(b64decode(layer["values"])) == [255, 0, 0, 0, 0, 0]


def test_drawing_keeps_no_baseline_alive_once_the_lab_has_forgotten_it():
    lab, baselines = Lab(load("corners", n=500), remembered_baselines=2), []
    for bandwidth in (0.8, 1.0, 1.2, 1.4):
        outcome = Outcome.of(lab, "modes", Settings(bandwidth=bandwidth), 0)
        run_scene(outcome)
        baselines.append(weakref.ref(outcome.baseline))
    assert [baseline() is not None for baseline in baselines] == [False, False, True, True]


def test_paths_are_packed_end_to_end_in_the_unit_square():
    view = View(Axis("x", 10, 20), Axis("y", -1, 1))
    layer = view.paths([np.array([[10, -1], [15, 0]]), np.zeros((0, 2)), np.array([[25, 1]])], "ink")
    assert layer["lengths"] == [2, 0, 1]
    assert np.frombuffer(b64decode(layer["points"]), "<f4").tolist() == [0, 0, 0.5, 0.5, 1.5, 1]
