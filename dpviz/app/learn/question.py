"""A lesson's question, in three stages: predict, try, and hear why."""

from functools import partial

import streamlit as st

from dpviz.app.learn.lesson import Lesson


def question_card(lesson: Lesson, values: dict[str, float]) -> bool:
    """Returns whether the visitor has reached the explanation."""
    question, slug = lesson.question, lesson.slug
    predictions: dict[str, int] = st.session_state.setdefault("predictions", {})
    tried: set[str] = st.session_state.setdefault("tried lessons", set())
    if slug in predictions and lesson.is_tried(values):
        tried.add(slug)

    with st.container(key="question", gap="xxsmall"):
        st.html(f"<p><b>Predict.</b> {question.ask}</p>")
        if slug not in predictions:
            for number, option in enumerate(question.options):
                choose = partial(predictions.update, {slug: number})
                st.button(option, key=f"option {slug} {number}", width="stretch", on_click=choose)
            return False
        said = f'<p class="said">You said: {question.options[predictions[slug]]}</p>'
        if slug not in tried:
            st.html(f"{said}<p><b>Now try it.</b> {question.instruction}</p>")
            st.button("Do it for me", on_click=_do_trial, args=(lesson, values))
            return False
        kind, verdict = ("right", "You were right.") if predictions[slug] == question.right else ("wrong", "Not quite.")
        st.html(f'{said}<p class="feedback {kind}" role="status"><b>{verdict}</b> {question.explanation}</p>')
    return True


def _do_trial(lesson: Lesson, values: dict[str, float]) -> None:
    values.update(lesson.question.trial)
    if lesson.question.do_it:
        lesson.question.do_it(values)
