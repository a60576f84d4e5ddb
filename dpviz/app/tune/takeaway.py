"""One run to take away: its settings file, and Python that repeats it."""

import streamlit as st

from dpviz.app.experiment import Experiment
from dpviz.app.session import lab_for
from dpviz.modes.settings_file import SettingsFile, TunedOn
from dpviz.reports.snippet import SETTINGS_FILE, catalogue_snippet, own_data_snippet


def run_files(experiment: Experiment) -> None:
    data, task, settings, seed = experiment.data, experiment.task, experiment.settings, experiment.seed
    dataset = lab_for(data).dataset
    file = SettingsFile(task, settings, TunedOn.of(dataset)).to_json()
    st.download_button("Settings file", file, SETTINGS_FILE, icon=":material/download:", on_click="ignore")
    if data.key == "upload":
        st.caption("For `dpviz simulate --settings`. It says that it was tuned on an upload, so Release refuses it.")
    else:
        st.caption("For Release, and for `--settings` on the command line. It records the data that it was tuned on.")
    st.markdown("**These settings in Python**" if data.key == "stand-in" else "**This very run in Python**")
    if data.is_own:
        st.code(own_data_snippet(task, seed))
    else:
        st.code(catalogue_snippet(data.key, dict(data.parameters), dataset, task, settings, seed))
