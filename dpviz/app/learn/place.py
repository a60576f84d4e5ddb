"""Where the visitor is: a lesson and its sliders' values, kept in step with the URL."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite

import streamlit as st

from dpviz.app.learn.lesson import Lesson
from dpviz.app.learn.syllabus import FIRST, lesson_named
from dpviz.app.shell import url_leads
from dpviz.app.sliders import is_dragging
from dpviz.errors import InputError


@dataclass
class Place:
    lesson: Lesson
    values: dict[str, float]

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> "Place":
        lesson = lesson_named(query.get("lesson", FIRST.slug))
        if lesson is None:
            raise InputError("It names no lesson that exists.")
        given = {name: _number(name, query[name]) for name in lesson.start if name in query}
        return cls(lesson, lesson.snapped(lesson.start | given))

    def query(self) -> dict[str, str]:
        moved = {name: f"{value:g}" for name, value in self.values.items() if value != self.lesson.start[name]}
        return {"lesson": self.lesson.slug, **moved}


def current_place() -> Place:
    """The session's place, or the URL's after a link or the Back button. Callbacks may change its values."""
    state, query = st.session_state, st.query_params.to_dict()
    came_back_by_menu = not query and "place" in state and state.get("just arrived")
    if url_leads(query) or "place" not in state:
        state["place"] = _linked(query)
        state["place shown"] = state["place"].query()
    place: Place = state["place"]
    # Every change of the URL is an entry in the browser's history, so it waits for a real move that has ended.
    if (came_back_by_menu or place.query() != state["place shown"]) and not is_dragging():
        state["place shown"] = place.query()
        st.query_params.from_dict(place.query())
    return place


def go_to(lesson: Lesson) -> None:
    st.session_state["place"] = Place(lesson, lesson.start)


def _linked(query: Mapping[str, str]) -> Place:
    try:
        return Place.from_query(query)
    except InputError as error:
        st.toast(f"The link was not used. {error}", duration="long")
        return Place(FIRST, FIRST.start)


def _number(name: str, text: str) -> float:
    try:
        if isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise InputError(f"{name} must be a number.")
