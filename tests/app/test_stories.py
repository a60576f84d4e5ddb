"""Each ready story shows what its heading says, at its own settings."""

from dataclasses import replace

import numpy as np

from dpviz.app.explore.present import STORIES
from dpviz.data.catalogue import load
from dpviz.study.lab import Lab
from dpviz.study.outcome import Outcome


def told(name, **changes):
    experiment = STORIES[name].experiment
    settings = replace(experiment.settings, **changes)
    return Outcome.of(Lab(load(experiment.data.key)), experiment.task, settings, experiment.seed)


def test_the_usual_working_weeks_survive_the_strongest_privacy():
    outcome = told("work", epsilon=0.05)
    assert f"{outcome.lab.n_inside:,}" in STORIES["work"].question
    np.testing.assert_allclose(np.sort(outcome.private.modes[:2, 0]), [0, 40], atol=2)


def test_the_minority_vanishes_first():
    assert told("minority").score.exact
    assert told("minority", epsilon=0.05).score.was_found.tolist() == [True, False]


def test_the_mean_ridership_lies_on_neither_branch():
    outcome = told("commute")
    x, mean = outcome.lab.mean_fit(outcome.baseline.chosen.bandwidth)[96]
    weekend, weekday = outcome.private.modes_at(x)
    assert weekend + 2 < mean < weekday - 2
