"""The part of the page that fills in: the chart, the words beside it, the progress and the CSV."""

import json
from dataclasses import replace
from time import monotonic
from typing import Any

import streamlit as st

from dpviz.app.components import component
from dpviz.app.experiment import Experiment
from dpviz.app.session import open_in_explore, set_experiment
from dpviz.app.shell import input_errors_shown
from dpviz.app.tune.questions import Changes, Inquiry
from dpviz.app.tune.work import jobs_for, progress_row
from dpviz.charts.assets import PLOTLY_CONFIG
from dpviz.charts.tuning.exhibit import Exhibit, setting_text
from dpviz.study.tuning.tables import Record

_mount = component("chart", "chart.js")


@st.fragment
def answer(experiment: Experiment, inquiry: Inquiry, name: str) -> None:
    with input_errors_shown():
        (job,) = jobs_for([(experiment.data, inquiry.study)])
        with st.container(key="answer", horizontal=True, gap="large"):
            picture, side = st.container(key="figure"), st.container(key="reading", width=310, gap="small")
        with side:
            words = st.container()
            is_running = progress_row([job])  # before the readings are drawn, so that the last picture is whole
        exhibit = inquiry.exhibit(job.readings)
        with picture:
            clicked = chart(exhibit, name, is_running)
        words.html(_words(exhibit, is_running))
        if changes := _clicked(inquiry, clicked):
            open_in_explore(replace(_changed(experiment, changes), seed=0))
        if not is_running:
            with side.container(horizontal=True, gap="small"):
                if job.is_finished:
                    _offer(experiment, inquiry.advice(job.readings))
                csv_button(name, inquiry.study.records(job.readings))


def chart(exhibit: Exhibit, name: str, unfinished: bool) -> Any:
    """Returns the `customdata` of a point that was just clicked. While `unfinished`, it asks for reruns."""
    shown = {"figure": exhibit.figure(), "name": f"dpviz-{name}", "description": exhibit.headline}
    scene = json.dumps(shown | {"unfinished": unfinished}, separators=(",", ":"), allow_nan=False)
    data = {"scene": scene, "config": PLOTLY_CONFIG, "clickable": True, "unfinished": unfinished}
    if unfinished:
        data["time"] = monotonic()  # Streamlit skips a component whose data is unchanged, which would end the reruns
    return _mount(key="chart", data=data, on_click_change=lambda: None, on_idle_change=lambda: None).click


def csv_button(name: str, records: list[Record]) -> None:
    import pandas as pd  # slow to import

    # Made now, because Streamlit can drop a file that is made on a click if any visitor's page reruns meanwhile.
    csv = pd.DataFrame(records).to_csv(index=False)
    st.download_button("CSV", csv, f"dpviz-{name}.csv", "text/csv", icon=":material/download:", on_click="ignore")


def _words(exhibit: Exhibit, is_running: bool) -> str:
    headline = exhibit.headline or ("Working on it…" if is_running else "Too few runs to tell.")
    state = "headline early" if is_running else "headline"
    paragraphs = "".join(f"<div>{paragraph}</div>" for paragraph in exhibit.paragraphs)
    return f'<div class="reading"><p class="{state}">{headline}</p>{paragraphs}</div>'.replace(" = ", "&nbsp;=&nbsp;")


def _offer(experiment: Experiment, advice: Changes) -> None:
    if advice and (advised := _changed(experiment, advice)) != experiment:
        what = " and ".join(setting_text(name, value) for name, value in advice.items())
        label = f"Use {what}" if len(what) < 24 else "Use these settings"
        if st.button(label, type="primary", help=f"Explore, the settings file and the snippet will have {what}."):
            set_experiment(advised)
            st.rerun()


def _clicked(inquiry: Inquiry, indices: Any) -> Changes:
    pairs = zip(inquiry.dials, indices if isinstance(indices, list) else (), strict=False)
    return {dial.name: dial.values[i] for dial, i in pairs if isinstance(i, int) and 0 <= i < len(dial.values)}


def _changed(experiment: Experiment, changes: Changes) -> Experiment:
    """Only a simulator takes an n; Explore shows all of a real data set's rows."""
    data = experiment.data.with_parameters(n=changes["n"]) if "n" in changes else experiment.data
    return replace(experiment, data=data).with_settings(**{k: v for k, v in changes.items() if k != "n"})
