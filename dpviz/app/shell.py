"""What every page shares: navigation, styles and the display of input errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import Page
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dpviz.charts.assets import stage_styles
from dpviz.charts.escaping import markdown_text
from dpviz.errors import InputError

PAGES = ("explore", "tune", "learn", "release")
_FOLDER = Path(__file__).parent


def main() -> None:
    st.set_page_config(page_icon=_text("icon.svg"), layout="wide")
    st.logo(_text("icon.svg"))
    st.html(f"<style>{_styles()}</style>")
    chosen = st.navigation([page(name) for name in PAGES], position="top")
    st.session_state["just arrived"] = st.session_state.get("page") != chosen.title
    st.session_state["page"] = chosen.title
    st.set_page_config(page_title=f"{chosen.title} · dpviz")
    chosen.run()


def url_leads(query: dict[str, str]) -> bool:
    """Whether the visitor has just followed a link or pressed Back. At other times the URL may lag behind the page.

    The menu leads to a page with no query, where the session carries on.
    """
    context = get_script_run_ctx()
    by_link = st.session_state.pop("just arrived", False) and query
    return bool(by_link or (context and context.is_history_navigation))


def page(name: str) -> Page:
    """One of PAGES, for `st.switch_page` and `st.page_link`. Its code is imported when it is first visited."""

    def show() -> None:
        with input_errors_shown():
            import_module(f"dpviz.app.{name}.page").show()

    return st.Page(show, title=name.capitalize(), url_path=name, default=name == PAGES[0])


@contextmanager
def input_errors_shown() -> Iterator[None]:
    """Pages get this from the shell. A fragment reruns without the shell, and so needs its own."""
    try:
        yield
    except InputError as error:
        st.error(markdown_text(str(error)))


@cache
def _text(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


@cache
def _styles() -> str:
    return stage_styles() + _text("shell.css")
