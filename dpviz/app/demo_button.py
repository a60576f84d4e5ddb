"""The button that saves an experiment as a page that works offline."""

from collections.abc import Sequence

import streamlit as st

from dpviz.app.experiment import Experiment
from dpviz.app.session import lab_for
from dpviz.data.catalogue import CATALOGUE


def demo_button(experiment: Experiment, columns: Sequence[int], *, is_public: bool) -> None:
    """For an upload it is disabled until `is_public`, the visitor's statement about that very file."""
    lab, entry = lab_for(experiment.data), CATALOGUE.get(experiment.data.key)
    credit = f"A row is {entry.row}. Source: {entry.source} Terms: {entry.terms}" if entry else ""

    def page() -> str:
        from dpviz.reports.demo.page import demo_html  # loaded and run only on a click

        task, settings, seed = experiment.task, experiment.settings, experiment.seed
        return demo_html(lab, task, settings, seed, columns=columns, credit=credit, is_public=is_public)

    is_withheld = lab.dataset.origin == "upload" and not is_public
    st.download_button(
        "Offline page (HTML)",
        "" if is_withheld else page,
        "dpviz-simulation.html",
        "text/html",
        help="The stage and an ε slider in one file, which needs no network.",
        on_click="ignore",
        icon=":material/download:",
        disabled=is_withheld,
    )
