"""Widgets whose choice is kept while they are off the page, and in the URL where a link may hold it."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st


def choose(widget: Callable[..., Any], label: str, name: str, options: Mapping[str, str], **more: Any) -> str:
    """One of the keys of `options`, the first to begin with. A link may preset it by `name`."""
    kept, key = st.session_state.setdefault("tune choices", {}), f"tune {name}"
    value = kept.setdefault(name, st.query_params.get(name))
    if value not in options:
        value = next(iter(options))
    st.session_state[key] = value

    def keep() -> None:
        kept[name] = st.session_state[key]

    widget(label, list(options), format_func=options.__getitem__, key=key, on_change=keep, **more)
    return str(value)


def linked(name: str, value: str, usual: str) -> None:
    if value == usual and name in st.query_params:
        del st.query_params[name]
    elif value != usual and st.query_params.get(name) != value:
        st.query_params[name] = value
