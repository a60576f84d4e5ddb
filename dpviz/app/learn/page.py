"""The Learn page: the nine topics, and one lesson."""

from functools import cache
from pathlib import Path

import streamlit as st

from dpviz.app.learn.live import live_lesson, topics


def show() -> None:
    st.html(f"<style>{_styles()}</style>")
    topics()
    live_lesson()


@cache
def _styles() -> str:
    return Path(__file__).with_name("page.css").read_text(encoding="utf-8")
