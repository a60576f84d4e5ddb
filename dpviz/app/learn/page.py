"""The Learn page: one lesson at a time, named in the URL."""

from functools import cache
from pathlib import Path

import streamlit as st

from dpviz.app.learn.lesson import Lesson
from dpviz.app.learn.live import go_to, live_lesson
from dpviz.app.learn.syllabus import LESSONS, TOPICS, lesson_named, topic_of


def show() -> None:
    lesson = _current_lesson()
    st.html(f"<style>{_styles()}</style>")
    with st.container(key="topics", horizontal=True, gap="xxsmall"):
        for number, (topic, parts) in enumerate(TOPICS.items(), 1):
            kind = "secondary" if topic == topic_of(lesson) else "tertiary"
            st.button(f"**{number}** {topic}", type=kind, key=f"topic {number}", on_click=go_to, args=parts[:1])
    live_lesson(lesson)


def _current_lesson() -> Lesson:
    """The one in the URL, else the one that the visitor last had open."""
    name = st.query_params.get("lesson", st.session_state.get("lesson", "1"))
    lesson = lesson_named(name)
    if lesson is None:
        st.toast("The link names no lesson that exists, so here is the first.")
        lesson = next(iter(LESSONS.values()))
    st.session_state["lesson"] = lesson.slug
    if "lesson" in st.query_params and name != lesson.slug:
        st.query_params["lesson"] = lesson.slug
    return lesson


@cache
def _styles() -> str:
    return Path(__file__).with_name("page.css").read_text(encoding="utf-8")
