"""The stage as a Streamlit element."""

from collections.abc import Callable
from uuid import uuid4

import msgspec
import streamlit as st

from dpviz.app.components import component
from dpviz.charts.assets import PLOTLY_CONFIG
from dpviz.charts.scene import Scene

_mount = component("stage")


def stage(
    scene: Scene,
    key: str,
    *,
    height: int | None = None,
    on_click: Callable[[float, float], None] | None = None,
    unfinished: bool = False,
) -> None:
    """Draw `scene`. Keep `key` the same from run to run, and the zoom and the playhead stay where they are.

    `on_click(x, y)` replaces zooming, gets the data's units, and is called before the next run like any callback.
    With `unfinished`, the stage asks for another run once it has been drawn, so that a page can fill it in by stages.
    """

    def report_click() -> None:
        point = st.session_state[key].click
        if on_click and point:
            on_click(*scene.view.from_unit(point))

    data = {
        "scene": msgspec.json.encode(scene.payload(), enc_hook=float).decode(),
        "config": PLOTLY_CONFIG,
        "height": height,
        "clickable": on_click is not None,
        "unfinished": unfinished and uuid4().hex,  # Streamlit calls the script only when its data has changed
    }
    _mount(key=key, data=data, on_click_change=report_click, on_idle_change=lambda: None)
