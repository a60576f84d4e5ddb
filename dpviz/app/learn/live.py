"""The topics, and one lesson with its words, figure and controls. A slider redraws the lesson and nothing else."""

from dataclasses import replace
from typing import Literal

import streamlit as st

from dpviz.app.learn.lesson import Lesson
from dpviz.app.learn.place import current_place, go_to
from dpviz.app.learn.question import question_card
from dpviz.app.learn.syllabus import TOPICS, neighbour, topic_of
from dpviz.app.session import explore_url
from dpviz.app.shell import page
from dpviz.app.sliders import is_dragging, live_sliders
from dpviz.app.stage import stage
from dpviz.charts.lessons.figure import Figure

# For runs that a figure still lacks: little when a slider has just moved, and more while it fills in.
_FIRST_SECONDS, _LATER_SECONDS = 0.02, 0.25


@st.fragment(key="topics")
def topics() -> None:
    current = topic_of(current_place().lesson)
    with st.container(key="topics", horizontal=True, gap="xxsmall"):
        for number, (topic, parts) in enumerate(TOPICS.items(), 1):
            kind: Literal["secondary", "tertiary"] = "secondary" if topic == current else "tertiary"
            st.button(f"**{number}** {topic}", type=kind, key=f"topic {number}", on_click=_turn_to, args=parts[:1])


def _turn_to(lesson: Lesson) -> None:
    """Redraws only what changes, and the lesson first."""
    is_same_topic = topic_of(lesson) == topic_of(st.session_state["place"].lesson)
    go_to(lesson)
    st.rerun(["lesson"] if is_same_topic else ["lesson", "topics"])


@st.fragment(key="lesson")
def live_lesson() -> None:
    place = current_place()
    lesson, values, asked = place.lesson, place.values, place.query()
    is_filling_in = st.session_state.get("figure drawn") == asked and not is_dragging()
    st.session_state["figure drawn"] = asked
    figure = lesson.figure(values, _LATER_SECONDS if is_filling_in else _FIRST_SECONDS)

    with st.container(key="lesson", horizontal=True, gap="large"):
        with st.container(key="words", width=410, gap="xsmall"):
            _words(lesson)
            _way_on(lesson, is_done=question_card(lesson, values))
        with st.container(key="figure", gap="xsmall"):
            _stages(lesson, figure, values)
            _reading(figure)
            _controls(lesson, values)


def _words(lesson: Lesson) -> None:
    topic = topic_of(lesson)
    parts = TOPICS[topic]
    place = f"Lesson {list(TOPICS).index(topic) + 1} of {len(TOPICS)}"
    if len(parts) > 1:
        place += f" · part {parts.index(lesson) + 1} of {len(parts)}"
    paragraphs = "".join(f"<p>{paragraph}</p>" for paragraph in lesson.text)
    st.html(f'<article class="lesson"><p class="place">{place}</p><h1>{lesson.claim}</h1>{paragraphs}</article>')


def _way_on(lesson: Lesson, *, is_done: bool) -> None:
    before, after = neighbour(lesson, -1), neighbour(lesson, 1)
    with st.container(key="way-on", horizontal=True, vertical_alignment="center"):
        # It opens in the browser alone, and is typeset only then, so no run of the figure can undo or delay it.
        st.popover("Show the formula", type="tertiary").container(key="formula", width=560).markdown(lesson.formula)
        st.space("stretch")
        if before:
            st.button("Back", type="tertiary", on_click=_turn_to, args=(before,))
        if after:
            st.button("Next", type="primary" if is_done else "secondary", key="next", on_click=_turn_to, args=(after,))
        else:
            st.page_link(page("explore"), label="Explore on your own")


def _stages(lesson: Lesson, figure: Figure, values: dict[str, float]) -> None:
    def move_by_click(x: float, y: float) -> None:
        assert lesson.on_click
        values.update(lesson.snapped(lesson.on_click(x, y)))

    # A stage is clickable or not for life; otherwise, keeping its key saves building it again for each lesson.
    kind, on_click = ("clickable", move_by_click) if lesson.on_click else ("plain", None)
    with st.container(key="stages", horizontal=True, gap="small"):
        for place, scene in enumerate(figure.scenes):
            unfinished = place == 0 and not figure.is_finished and not is_dragging()
            if unfinished:  # a stage asks for the next run only if its scene differs from the last
                scene = replace(scene, description=f"{scene.description} {figure.runs[0]} runs so far.")
            stage(scene, f"{kind} figure {place}", on_click=on_click, unfinished=unfinished)


def _reading(figure: Figure) -> None:
    made, wanted = figure.runs
    busy = str(not figure.is_finished).lower()  # so that a screen reader waits for the final sentence
    progress = f'<progress class="runs" aria-label="Runs made" value="{made}" max="{wanted}"></progress>'
    st.html(f'<p class="reading" role="status" aria-busy="{busy}">{figure.reading}</p>{progress * (made < wanted)}')


def _controls(lesson: Lesson, values: dict[str, float]) -> None:
    with st.container(key="controls", horizontal=True, vertical_alignment="center", gap="medium"):
        sliders = [replace(slider, value=values[slider.name]) for slider in lesson.sliders]
        live_sliders(f"{lesson.slug} sliders", sliders, values.update)
        if lesson.buttons:
            lesson.buttons(values)
        link = explore_url(lesson.experiment(values))
        st.link_button("Open in Explore", link, type="tertiary", icon=":material/open_in_new:")
