"""Sliders that rerun the page while they are dragged; `st.slider` waits for the release."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from dpviz.app.components import component
from dpviz.charts.slider import Slider

_mount = component("sliders")


def live_sliders(
    key: str, sliders: Sequence[Slider], on_move: Callable[[dict[str, Any]], None] | None = None
) -> dict[str, Any]:
    """Draw the sliders in a row that wraps, and return their values by name. Call it in a fragment, for speed.

    Without `on_move`, each `Slider.value` is a starting value and the sliders remember their moves.
    With it, the caller keeps the values: it gets the changed ones before the run, and passes them back as `value`.
    """
    remembered = st.session_state.setdefault(f"{key} values", {})

    def apply_move() -> None:
        move = _move(key)
        stops = move.get("stops", {})
        st.session_state["dragging"] = not move.get("settled", True)
        (on_move or remembered.update)({s.name: s.value_at(stops[s.name]) for s in sliders if s.name in stops})

    shown = [replace(s, value=remembered[s.name]) if s.name in remembered else s for s in sliders]
    data = {"sliders": [slider.payload() for slider in shown], "acknowledged": _move(key).get("serial")}
    _mount(key=key, data=data, on_move_change=apply_move)
    return {slider.name: slider.value for slider in shown}


def is_dragging() -> bool:
    """Whether a slider is still held, so that more runs will follow this one at once."""
    return bool(st.session_state.get("dragging"))


def _move(key: str) -> dict[str, Any]:
    return st.session_state.get(key, {}).get("move") or {}
