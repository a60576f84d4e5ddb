"""The Explore page."""

from functools import cache
from pathlib import Path

import streamlit as st

from dpviz.app.experiment import Experiment
from dpviz.app.explore.display import Display
from dpviz.app.explore.live import live_view
from dpviz.app.explore.present import open_linked_story, presenter_bar
from dpviz.app.explore.toolbar import column_pickers, toolbar, wants_upload
from dpviz.app.session import current_experiment, lab_for
from dpviz.charts.escaping import html_text
from dpviz.data.catalogue import CATALOGUE

_SIMULATION = '<span class="notice">A simulation: it shows raw rows, and is not for publishing.</span>'


def show() -> None:
    open_linked_story()
    experiment = current_experiment()
    n_columns = len(lab_for(experiment.data).dataset.columns)
    display = Display.from_url(n_columns)
    st.html(f"<style>{_styles()}</style>")

    folded = None
    notes: tuple[str, ...] | None = ()
    with st.container(key="choices", gap="xsmall"):
        if display.is_presenting:
            presenter_bar(experiment, display)
        else:
            folded = toolbar(experiment, display)
            if wants_upload(experiment):
                from dpviz.app.explore.upload import upload_panel  # the file readers are slow to import

                notes = upload_panel()
        if notes is None:
            return
        with st.container(key="about", horizontal=True, vertical_alignment="center"):
            about = html_text(" ".join([_about(experiment), *notes]))
            st.html(f'<p class="about"><span>{about}</span>{_SIMULATION}</p>')
            if n_columns > 2 and not display.is_presenting:
                column_pickers(experiment, display)
    live_view(display, folded)
    _credit(experiment)


def _about(experiment: Experiment) -> str:
    lab = lab_for(experiment.data)
    if experiment.data.key == "stand-in":
        return "Stand-in rows drawn from a noisy histogram. Trying settings on them spends no budget."
    if experiment.data.key == "upload":
        outside = len(lab.dataset.values) - lab.n_inside
        rows = f"{len(lab.dataset.values):,} rows" + f", of which {outside:,} lie outside the bounds" * bool(outside)
        return f"{lab.dataset.title}: {rows}."
    return CATALOGUE[experiment.data.key].description


def _credit(experiment: Experiment) -> None:
    entry = CATALOGUE.get(experiment.data.key)
    if entry and entry.origin == "bundled":
        credit = f"A row is {entry.row}. Source: {entry.source} Terms: {entry.terms}"
        st.html(f'<p class="about">{html_text(credit)}</p>')


@cache
def _styles() -> str:
    return Path(__file__).with_name("page.css").read_text(encoding="utf-8")
