"""One lesson on screen: its words, its figure and its question. A slider redraws this and nothing else."""

from dataclasses import replace
from functools import partial

import streamlit as st

from dpviz.app.learn.lesson import Lesson
from dpviz.app.learn.syllabus import TOPICS, neighbour, topic_of
from dpviz.app.session import explore_url
from dpviz.app.sliders import is_dragging, live_sliders
from dpviz.app.stage import stage
from dpviz.charts.lessons.figure import Figure

# For runs that a figure still lacks: little when a slider has just moved, and more while it fills in.
_FIRST_SECONDS, _LATER_SECONDS = 0.03, 0.3


def go_to(lesson: Lesson) -> None:
    st.query_params.from_dict({"lesson": lesson.slug})


def live_lesson(lesson: Lesson) -> None:
    _live_part(lesson)
    with st.container(key="more", horizontal=True, vertical_alignment="top"):
        with st.expander("Show the formula", key=f"formula {lesson.slug}"):
            st.markdown(lesson.formula)


@st.fragment
def _live_part(lesson: Lesson) -> None:
    values = st.session_state.setdefault(f"{lesson.slug} values", lesson.start)
    state = lesson.slug, *values.values()
    is_filling_in = st.session_state.get("lesson state") == state
    st.session_state["lesson state"] = state
    figure = lesson.figure(values, _LATER_SECONDS if is_filling_in and not is_dragging() else _FIRST_SECONDS)

    with st.container(key="lesson", horizontal=True, gap="large"):
        with st.container(key="words", width=410, gap="xsmall"):
            _words(lesson)
            _question(lesson, values)
            _way_on(lesson)
        with st.container(key="figure", gap="xsmall"):
            _stages(lesson, figure, values)
            st.html(f'<p class="reading" role="status">{figure.reading}</p>{_progress(figure)}')
            with st.container(key="controls", horizontal=True, vertical_alignment="center", gap="medium"):
                sliders = [replace(slider, value=values[slider.name]) for slider in lesson.sliders]
                live_sliders(f"{lesson.slug} sliders", sliders, values.update)
                if lesson.buttons:
                    lesson.buttons(values)
                st.link_button(
                    "Open in Explore",
                    explore_url(lesson.experiment(values)),
                    type="tertiary",
                    icon=":material/open_in_new:",
                )


def _words(lesson: Lesson) -> None:
    topic = topic_of(lesson)
    parts = TOPICS[topic]
    place = f"Lesson {list(TOPICS).index(topic) + 1} of {len(TOPICS)}"
    if len(parts) > 1:
        place += f" · part {parts.index(lesson) + 1} of {len(parts)}"
    paragraphs = "".join(f"<p>{paragraph}</p>" for paragraph in lesson.text)
    st.html(f'<article class="lesson"><p class="place">{place}</p><h1>{lesson.claim}</h1>{paragraphs}</article>')


def _stages(lesson: Lesson, figure: Figure, values: dict[str, float]) -> None:
    def move_by_click(x: float, y: float) -> None:
        assert lesson.on_click
        values.update(lesson.on_click(x, y))

    # A stage is clickable or not for life; otherwise keeping its key saves building it again for each lesson.
    kind, on_click = ("clickable", move_by_click) if lesson.on_click else ("plain", None)
    with st.container(key="stages", horizontal=True, gap="small"):
        for place, scene in enumerate(figure.scenes):
            unfinished = place == 0 and not figure.is_finished and not is_dragging()
            stage(scene, f"{kind} figure {place}", on_click=on_click, unfinished=unfinished)


def _progress(figure: Figure) -> str:
    made, wanted = figure.runs
    return "" if figure.is_finished else f'<progress class="runs" aria-label="Runs made" value="{made}" max="{wanted}">'


def _question(lesson: Lesson, values: dict[str, float]) -> None:
    question, state = lesson.question, st.session_state
    predictions, tried = state.setdefault("predictions", {}), state.setdefault("tried", set())
    prediction = predictions.get(lesson.slug)
    if prediction is not None and lesson.is_tried(values):
        tried.add(lesson.slug)

    with st.container(key="question", gap="xxsmall"):
        st.html(f'<p class="ask"><b>Predict.</b> {question.ask}</p>')
        if prediction is None:
            for number, option in enumerate(question.options):
                choose = partial(predictions.update, {lesson.slug: number})
                st.button(option, key=f"option {lesson.slug} {number}", width="stretch", on_click=choose)
            return
        said = f'<p class="said">You said: {question.options[prediction]}</p>'
        if lesson.slug not in tried:
            st.html(f'{said}<p class="ask"><b>Now try it.</b> {question.instruction}</p>')
            st.button("Do it for me", on_click=_do_trial, args=(lesson, values))
            return
        state, verdict = ("right", "You were right.") if prediction == question.right else ("wrong", "Not quite.")
        st.html(f'{said}<p class="feedback {state}" role="status"><b>{verdict}</b> {question.explanation}</p>')


def _do_trial(lesson: Lesson, values: dict[str, float]) -> None:
    values.update(lesson.question.trial)
    if lesson.question.do_it:
        lesson.question.do_it(values)


def _way_on(lesson: Lesson) -> None:
    before, after = neighbour(lesson, -1), neighbour(lesson, 1)
    with st.container(key="way-on", horizontal=True, vertical_alignment="center"):
        kind = "primary" if lesson.slug in st.session_state["tried"] else "secondary"
        if before and st.button("Back", type="tertiary"):
            go_to(before)
            st.rerun()
        if after and st.button("Next", type=kind, key="next", icon=":material/arrow_forward:", icon_position="right"):
            go_to(after)
            st.rerun()
        if not after:
            st.link_button("Go on to Explore", "./", type=kind)
