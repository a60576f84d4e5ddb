import json
from itertools import product

import numpy as np
import pytest

from dpviz.app.experiment import Experiment
from dpviz.app.learn.place import Place
from dpviz.app.learn.syllabus import LESSONS
from dpviz.data.catalogue import CATALOGUE
from dpviz.errors import InputError
from dpviz.study.lab import Lab
from dpviz.study.lessons import smoothing, vanishing

every_lesson = pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)


def extremes(lesson):
    ends = product(*((slider.stops[0], slider.stops[-1]) for slider in lesson.sliders))
    return [dict(zip(lesson.start, values, strict=True)) for values in ends]


def run_in_explore(experiment):
    lab = Lab(CATALOGUE[experiment.data.key].load(0, **dict(experiment.data.parameters)))
    return lab.private(experiment.task, experiment.settings, experiment.seed)


@every_lesson
def test_the_figure_and_the_link_work_at_the_ends_of_the_sliders(lesson):
    for values in extremes(lesson):
        figure, experiment = lesson.figure(values, 0), lesson.experiment(values)
        json.dumps([scene.payload() for scene in figure.scenes], allow_nan=False)
        assert "nan" not in figure.reading
        assert Experiment.from_query(experiment.query()) == experiment


@every_lesson
def test_the_question_can_be_tried_and_is_not_tried_from_the_start(lesson):
    assert not lesson.is_tried(lesson.start)
    assert 1 <= len(lesson.sliders) <= 2
    tried = lesson.start | dict(lesson.question.trial)
    assert all(lesson.start[s.name] in s.stops and tried[s.name] in s.stops for s in lesson.sliders)
    if lesson.question.do_it is None:
        assert lesson.is_tried(tried)


def test_explore_opens_on_the_first_run_that_the_lesson_shows():
    order = run_in_explore(LESSONS["order"].experiment({"order": 4, "bandwidth": 6}))
    assert order.modes[0, 0] == smoothing.answers(6, 4).within(0)[0]
    more_data = run_in_explore(LESSONS["more-data"].experiment({"patients": 6000, "epsilon": 0.3}))
    assert np.array_equal(more_data.modes, vanishing.searches(0.3, 6000).within(0)[0].modes)


def test_a_link_holds_only_what_was_moved_and_opens_it_again():
    place = Place(LESSONS["clipping"], LESSONS["clipping"].start | {"clip": 0.15})
    assert place.query() == {"lesson": "clipping", "clip": "0.15"}
    assert Place.from_query(place.query()) == place


def test_a_link_may_give_a_number_for_the_lesson_and_a_value_between_stops():
    place = Place.from_query({"lesson": "3", "epsilon": "3.7", "other": "ignored"})
    assert (place.lesson.slug, place.values) == ("promise", {"epsilon": 4})


def test_a_value_past_the_end_of_a_slider_goes_to_that_end():
    assert Place.from_query({"lesson": "more-data", "patients": "1e300"}).values["patients"] == 40_000


@pytest.mark.parametrize("query", [{"lesson": "10"}, {"bandwidth": "wide"}, {"bandwidth": "nan"}, {"bandwidth": ""}])
def test_a_link_that_makes_no_sense_is_refused(query):
    with pytest.raises(InputError):
        Place.from_query(query)
