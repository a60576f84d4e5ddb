"""How Explore shows an experiment, as opposed to which. It lives in the URL."""

from dataclasses import dataclass

import streamlit as st

# What a teacher's link can hide, by the name it has in the link.
CONTROLS = {
    "data": "Data",
    "task": "Task",
    "recipe": "Recipe",
    "epsilon": "ε",
    "bandwidth": "Bandwidth",
    "kernel_order": "Kernel order",
    "clip": "Clip bound",
    "noise": "New noise",
    "more": "More",
    "share": "Share",
}


@dataclass(frozen=True)
class Display:
    columns: tuple[int, int]
    shows_draws: bool
    is_presenting: bool
    hidden: frozenset[str]

    @classmethod
    def from_url(cls, n_columns: int) -> "Display":
        query = st.query_params
        numbers = {str(column + 1): column for column in range(n_columns)}
        across, up = numbers.get(query.get("across", ""), 0), numbers.get(query.get("up", ""), 1)
        if across == up or n_columns <= 2:
            across, up = 0, 1
        hidden = frozenset(query.get("hide", "").split(",")) & CONTROLS.keys()
        return cls((across, up), query.get("draws") == "1", query.get("present") == "1", frozenset(hidden))

    def shows(self, control: str) -> bool:
        return control not in self.hidden


def set_flag(name: str, is_on: bool) -> None:
    if is_on:
        st.query_params[name] = "1"
    else:
        st.query_params.pop(name, None)
