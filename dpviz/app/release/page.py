"""The Release page: a form in three steps, and the ledger with every result."""

from functools import cache
from pathlib import Path

import streamlit as st

from dpviz.app.release.cost_step import cost_step
from dpviz.app.release.file_step import file_step
from dpviz.app.release.job import JUST_MADE, await_job
from dpviz.app.release.past import open_release, past_releases
from dpviz.app.release.question_step import question_step
from dpviz.app.release.switch import why_switched_off
from dpviz.app.shell import input_errors_shown
from dpviz.release.ledger import Ledger

_NEW, _PAST = "New release", "Results and ledger"
_LEAD = "Publish what sensitive data shows, with secure noise and a budget that is kept for you. No row is ever shown."
_PROMISES = {
    "Nothing raw on screen": "You will see column names, and no preview, exact count or message about a row.",
    "People, not rows": "Name an id column, and someone with a thousand rows is as well hidden as someone with one.",
    "A budget that remembers": "Restarting, renaming the file or adding a row does not reset it. Reopening is free.",
}


def show() -> None:
    st.html(f"<style>{_styles()}</style>")
    st.html(f'<div class="release-head"><h1>Release</h1><p>{_LEAD}</p></div>')
    hosts = st.get_option("server.allowedHosts") or []
    if reason := why_switched_off(st.get_option("server.address"), hosts, st.context.headers):
        st.info(f"**Release is switched off here.** {reason} To make a release, run `dpviz` on your own computer.")
        return

    state, ledger = st.session_state, Ledger()
    if JUST_MADE in state:
        open_release(state[JUST_MADE])
    if JUST_MADE in state or ("release" in st.query_params and "release tab" not in state):
        state["release tab"] = _PAST
    new, past = st.tabs([_NEW, _PAST], key="release tab", on_change="rerun")
    with new:  # drawn even while hidden, or Streamlit would forget the form
        _form(ledger)
    if past.open:
        with past, input_errors_shown():
            past_releases(ledger)
    state.pop(JUST_MADE, None)  # last, so that a run which is cut short leaves it for the next


def _form(ledger: Ledger) -> None:
    first, second, third = st.columns([10, 12, 10], border=True)
    upload = question = None
    with first, input_errors_shown():
        _heading(1, "The data")
        upload = file_step(ledger)
    with second, input_errors_shown():
        _heading(2, "What to find")
        if upload:
            question = question_step(ledger, upload)
        else:
            st.caption(
                "Choose the columns, and whether to look for modes, clusters or branches. "
                "Type bounds that are public knowledge, or have them estimated privately."
            )
    with third:
        _heading(3, "What it costs")
        with input_errors_shown():
            if upload:
                cost_step(ledger, upload, question)
            else:
                st.caption(
                    "Each data set has a total privacy budget, set once, and each release spends part of it for good. "
                    "You get the results, a figure, and a one-page card for whoever signs the release off."
                )
        with input_errors_shown():
            await_job()
    if upload is None:
        promises = "".join(f"<div><dt>{title}</dt><dd>{text}</dd></div>" for title, text in _PROMISES.items())
        st.html(f'<dl class="release-promises">{promises}</dl>')


def _heading(number: int, title: str) -> None:
    st.html(f'<h2 class="release-step"><span>{number}</span>{title}</h2>')


@cache
def _styles() -> str:
    return Path(__file__).with_name("page.css").read_text(encoding="utf-8")
