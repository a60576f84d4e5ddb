"""Explore for a projector, and the ready stories that open in it."""

from dataclasses import dataclass

import streamlit as st

from dpviz.app.experiment import DataChoice, Experiment
from dpviz.app.explore.display import Display, set_flag
from dpviz.app.explore.toolbar import draw_new_noise
from dpviz.app.session import lab_for, set_experiment
from dpviz.charts.escaping import html_text
from dpviz.modes.settings import Settings


@dataclass(frozen=True)
class Story:
    name: str
    question: str
    experiment: Experiment


STORIES = {
    "work": Story(
        "Working hours",
        "How long is a typical working week? Ask 22,272 women, and expose none.",
        Experiment(DataChoice("work-hours")),
    ),
    "minority": Story(
        "A small minority",
        "How much privacy does it take to make a small group vanish?",
        Experiment(DataChoice("minority"), settings=Settings(epsilon=1.0)),
    ),
    "commute": Story(
        "Weekdays and weekends",
        "A Chicago station has two kinds of day. The average describes neither.",
        Experiment(DataChoice("ridership"), "regression", Settings(epsilon=2.0)),
    ),
}


def open_linked_story() -> None:
    """Turn ?story=NAME into that story's own settings, which the sliders can then change."""
    name = st.query_params.get("story")
    if name is not None:
        del st.query_params["story"]
        if name in STORIES:
            _open(name)


def presenter_bar(experiment: Experiment, display: Display) -> None:
    questions = {(story.experiment.data, story.experiment.task): story.question for story in STORIES.values()}
    title = questions.get((experiment.data, experiment.task)) or lab_for(experiment.data).dataset.title
    with st.container(key="presenter", horizontal=True, vertical_alignment="center"):
        st.html(f'<h1 class="question">{html_text(title)}</h1>')
        if display.shows("noise"):
            st.button("New noise", icon=":material/casino:", type="tertiary", on_click=draw_new_noise)
        if display.shows("data"):
            names = {story.name: name for name, story in STORIES.items()}
            st.menu_button(
                "Stories", names, type="tertiary", key="story", on_click=lambda: _open(names[st.session_state["story"]])
            )
        st.button("Leave", icon=":material/close:", type="tertiary", on_click=set_flag, args=("present", False))


def _open(name: str) -> None:
    set_experiment(STORIES[name].experiment)
    set_flag("present", True)
