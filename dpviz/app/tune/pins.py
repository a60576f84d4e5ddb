"""The runs that a visitor has pinned for comparison."""

import streamlit as st

from dpviz.app.experiment import Experiment
from dpviz.app.session import own_data

MOST_PINS = 4


def pinned() -> list[Experiment]:
    """A pin on an upload lasts only as long as that upload."""
    pins: list[Experiment] = st.session_state.get("pins", [])
    st.session_state["pins"] = [pin for pin in pins if not pin.data.is_own or own_data(pin.data.key) == pin.data]
    return list(st.session_state["pins"])


def pin_button(experiment: Experiment, key: str = "pin") -> None:
    pins = pinned()
    is_pinned, is_full = experiment in pins, len(pins) >= MOST_PINS
    st.button(
        "Unpin" if is_pinned else "Pin this run",
        icon=":material/keep_off:" if is_pinned else ":material/keep:",
        type="tertiary",
        key=key,
        help=f"Tune compares up to {MOST_PINS} pinned runs side by side.",
        disabled=is_full and not is_pinned,
        on_click=_toggle,
        args=(experiment,),
    )


def _toggle(experiment: Experiment) -> None:
    pins = pinned()
    st.session_state["pins"] = [pin for pin in pins if pin != experiment] if experiment in pins else [*pins, experiment]
