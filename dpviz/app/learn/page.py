"""The Learn page: the nine topics, and one lesson."""

from functools import cache
from pathlib import Path
from typing import Literal

import streamlit as st

from dpviz.app.learn.live import live_lesson
from dpviz.app.learn.place import current_place, go_to
from dpviz.app.learn.syllabus import TOPICS, topic_of


def show() -> None:
    lesson = current_place().lesson
    st.html(f"<style>{_styles()}</style>")
    with st.container(key="topics", horizontal=True, gap="xxsmall"):
        for number, (topic, parts) in enumerate(TOPICS.items(), 1):
            kind: Literal["secondary", "tertiary"] = "secondary" if topic == topic_of(lesson) else "tertiary"
            st.button(f"**{number}** {topic}", type=kind, key=f"topic {number}", on_click=go_to, args=parts[:1])
    live_lesson(lesson)


@cache
def _styles() -> str:
    return Path(__file__).with_name("page.css").read_text(encoding="utf-8")
