"""The Tune page: one question at a time, about the experiment that Explore shows."""

from functools import cache
from pathlib import Path

import streamlit as st

from dpviz.app.experiment import Experiment
from dpviz.app.session import current_experiment, lab_for
from dpviz.app.shell import page
from dpviz.app.tune import questions
from dpviz.app.tune.answer import answer
from dpviz.app.tune.choices import choose, linked
from dpviz.app.tune.compare import compare, settings_words
from dpviz.app.tune.takeaway import run_files
from dpviz.app.tune.work import logbook_for
from dpviz.charts.escaping import html_text

_QUESTIONS = {
    "cost": "What does privacy cost?",
    "settings": "Which settings?",
    "error": "Where does the error come from?",
    "need": "What do I need?",
    "theory": "Does the theory hold?",
    "compare": "Compare",
}
_INQUIRIES = {
    "cost": questions.cost,
    "settings": questions.which_settings,
    "error": questions.error_parts,
    "need": questions.need,
    "theory": questions.theory,
}
_ON_OTHER_ROWS = (
    '<p class="leak notice">Settings tuned on sensitive rows leak information about them.</p>',
    "Make stand-in data on the Release page, and tune on that.",
)
_ON_STAND_IN = (
    '<p class="leak">These rows are made up, so tuning on them spends no budget.</p>',
    "Go back to Release with these settings.",
)


def show() -> None:
    experiment = current_experiment()
    st.html(f"<style>{_styles()}</style>")
    with st.container(key="questions", horizontal=True, vertical_alignment="center"):
        ask = choose(st.pills, "Question", "ask", _QUESTIONS, required=True, label_visibility="collapsed")
        linked("ask", ask, "cost")
        st.space("stretch")
        with st.popover("Take away", type="tertiary", icon=":material/download:"), st.container(width=560):
            run_files(experiment)

    with st.container(key="heading", horizontal=True, vertical_alignment="center", gap="small"):
        st.html(f'<h1 class="question">{_QUESTIONS[ask]}</h1><p class="subject">{_subject(experiment)}</p>')
        controls = st.container(horizontal=True, vertical_alignment="center", gap="small", width="content")
    if ask == "compare":
        compare(experiment)
    else:
        with controls:
            inquiry = _INQUIRIES[ask](experiment, logbook_for(experiment.data).bench)
        answer(experiment, inquiry, ask)
    with st.container(key="leak", horizontal=True, vertical_alignment="center", gap="xsmall"):
        note, way_on = _ON_STAND_IN if experiment.data.key == "stand-in" else _ON_OTHER_ROWS
        st.html(note, width="content")
        st.page_link(page("release"), label=way_on)
        st.space("stretch")
        st.page_link(page("explore"), label="Change the data, or upload a file, in Explore.")


def _subject(experiment: Experiment) -> str:
    dataset = lab_for(experiment.data).dataset
    words = [f"{len(dataset.values):,} rows", *settings_words(experiment)]
    return f"As set in Explore: <span>{html_text(dataset.title)}</span> · {html_text(' · '.join(words))}"


@cache
def _styles() -> str:
    return Path(__file__).with_name("page.css").read_text(encoding="utf-8")
