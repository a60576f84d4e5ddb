import re
from pathlib import Path

import pandas as pd
import pytest

from dpviz import PrivateMeanShift
from dpviz.data.catalogue import load
from dpviz.errors import InputError
from dpviz.reports.sweep import sweep
from dpviz.study.outcome import score_against_truth


def test_each_row_of_the_frame_is_the_estimators_own_run():
    frame, figure = sweep("corners", {"epsilon": [0.5, 2], "bandwidth": [0.8, 1.2]}, n=1000, runs=2, kernel_order=4)
    assert list(frame) == ["epsilon", "bandwidth", "seed", "error", "succeeded", "missed", "spurious"]
    assert len(frame) == 8
    data, run = load("corners", n=1000), frame.iloc[5]
    settings = {"epsilon": run.epsilon, "bandwidth": run.bandwidth, "kernel_order": 4, "random_state": run.seed}
    model = PrivateMeanShift(bounds=(data.low, data.high), **settings).fit(data.values)
    assert run.error == pytest.approx(score_against_truth(model.result_, data).error)
    assert figure.data[0].type == "heatmap"


def test_a_data_frame_is_held_to_its_own_baseline():
    rows = pd.DataFrame(load("corners").values, columns=["a", "b"])
    over = {"recipe": None, "epsilon": [0.01, 5]}
    frame, figure = sweep(rows, over, task="clusters", bounds=(-7, 7), runs=1, parallel=False)
    assert frame["floor"].eq(0).all()
    assert frame.query("epsilon == 5")["agreement"].min() > 0.95
    assert {"Default recipe", "Paper’s recipe"} <= {trace.name for trace in figure.data}


def test_a_sweep_of_the_recipe_alone_has_a_point_for_each():
    frame, figure = sweep("one-column", "recipe", runs=1, parallel=False)
    assert frame["recipe"].tolist() == ["auto", "paper"]
    assert figure.layout.xaxis.ticktext == ("Default recipe", "Paper’s recipe")


def test_the_example_in_the_docs_runs():
    manual = (Path(__file__).parents[2] / "docs" / "tune.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    assert names["medians"].shape == (3, 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"data": "nowhere"}, "no data set"),
        ({"data": "sines"}, "suits task='regression'"),
        ({"data": [[1.0, 2.0]]}, "needs bounds"),
        ({"data": [[1.0]], "bounds": (0, 2), "task": "regression"}, "two columns"),
        ({"data": "penguins", "n": 100}, "for simulators"),
        ({"data": "penguins", "over": {"n": [10**6]}}, "Each n"),
        ({"bounds": (0, 1)}, "its own bounds"),
        ({"over": "colour"}, "over must name"),
        ({"over": ("epsilon", "clip", "n")}, "one or two"),
        ({"over": {"epsilon": []}}, "list of numbers"),
        ({"over": {"epsilon": 1}}, "list of numbers"),
        ({"over": {"epsilon": [-1]}}, "epsilon must be"),
        ({"over": {"bandwidth": [(1, 1, 1)]}}, "one for each"),
        ({"runs": 0}, "runs must"),
        ({"runs": 10**9}, "at most 100,000"),
        ({"random_state": 1}, "no parameter 'random_state'"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        sweep(**{"data": "corners", "parallel": False} | arguments)
