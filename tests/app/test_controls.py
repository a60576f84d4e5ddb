import pytest

from dpviz.app.experiment import Experiment
from dpviz.app.explore.controls import main_sliders, move_settings
from dpviz.app.session import held_experiment, lab_for, set_experiment
from dpviz.study.diagnosis import succeeded
from dpviz.study.outcome import Outcome


def run(experiment):
    return Outcome.of(lab_for(experiment.data), experiment.task, experiment.settings, experiment.seed)


@pytest.mark.parametrize(
    "key", ["corners", "mixture", "minority", "one-column", "three-columns", "ten-columns", "sines"]
)
def test_the_first_nudge_of_an_automatic_bandwidth_keeps_the_result(key):
    experiment = Experiment.from_query({"data": key})
    outcome = run(experiment)
    slider = next(slider for slider in main_sliders(outcome) if slider.name == "bandwidth")
    for nudge in (-1, 1):
        set_experiment(experiment)
        move_settings(outcome, {"bandwidth": slider.value_at(slider.payload()["stop"] + nudge)})
        assert held_experiment().settings.bandwidth != "auto"
        assert succeeded(run(held_experiment()).score, experiment.task)
