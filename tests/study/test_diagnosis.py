from dataclasses import replace

import pytest

from dpviz.data.catalogue import load
from dpviz.modes.settings import Settings
from dpviz.study.diagnosis import diagnose
from dpviz.study.lab import Lab
from dpviz.study.outcome import Outcome


@pytest.mark.parametrize(
    ("key", "settings", "remedy", "change"),
    [
        ("minority", Settings(0.05), "Raise ε", {"epsilon": 5}),
        ("corners", Settings(bandwidth=5), "Narrow the bandwidth", {"bandwidth": 1}),
        ("corners", Settings(recipe="paper", bandwidth=0.1), "Widen the bandwidth", {"bandwidth": 1}),
        ("corners", Settings(0.2, recipe="paper", clip=5), "Lower the clip", {"clip": 0.45}),
        ("corners", Settings(recipe="paper", n_starts=2), "Add starts", {"n_starts": 15}),
        ("corners", Settings(n_modes=2), "auto", {"n_modes": None}),
    ],
)
def test_following_the_advice_mends_a_failed_run(key, settings, remedy, change):
    lab = Lab(load(key))
    diagnosis = diagnose(Outcome.of(lab, "modes", settings, 0))
    assert remedy in diagnosis.remedy
    assert diagnosis.control in change
    assert diagnose(Outcome.of(lab, "modes", replace(settings, **change), 0)) is None
