"""The visitor's current experiment and data, which follow them from page to page and show in the URL."""

from dataclasses import replace
from functools import lru_cache
from typing import NoReturn
from urllib.parse import urlencode
from uuid import uuid4
from weakref import WeakValueDictionary

import streamlit as st

from dpviz.app.experiment import QUERY_KEYS, DataChoice, Experiment
from dpviz.app.shell import page, url_leads
from dpviz.app.sliders import is_dragging
from dpviz.charts.escaping import markdown_text
from dpviz.data.catalogue import CATALOGUE
from dpviz.data.dataset import Dataset
from dpviz.errors import InputError
from dpviz.modes.settings import Task
from dpviz.study.lab import Lab

# Public data is shared for as long as any session uses it, and the latest few for a while longer.
_IN_USE: WeakValueDictionary[DataChoice, Lab] = WeakValueDictionary()
_LATEST_LABS = 6
_OWN_BASELINES = 3  # one visitor looks at one at a time, and each that is kept grows the session


def current_experiment() -> Experiment:
    """The session's experiment, or the URL's after a link or the Back button. `lab_for` can always load its data."""
    state = st.session_state
    query = {name: value for name, value in st.query_params.to_dict().items() if name in QUERY_KEYS}
    was_set = state.pop("experiment is new", False)
    if url_leads(query) and not was_set and query != held_experiment().query():
        state["experiment"] = _from_link(query)
    experiment = held_experiment()
    if not is_dragging() and query != experiment.query():  # each new URL is an entry in the browser's history
        others = {name: value for name, value in st.query_params.items() if name not in QUERY_KEYS}
        st.query_params.from_dict(experiment.query() | others)
    return experiment


def held_experiment() -> Experiment:
    """The session's experiment, whatever the URL says: for callbacks."""
    experiment: Experiment = st.session_state.setdefault("experiment", Experiment())
    return experiment


def set_experiment(experiment: Experiment) -> None:
    st.session_state["experiment"] = experiment
    st.session_state["experiment is new"] = True


def lab_for(data: DataChoice) -> Lab:
    """The data, ready for runs. Uploads and stand-ins stay in the session; only public data is shared."""
    return _own()[data.key][1] if data.is_own else _shared_lab(data)


def own_data(key: str) -> DataChoice | None:
    """The session's "upload" or "stand-in", if it has one."""
    return _own()[key][0] if key in _own() else None


def use_own_data(dataset: Dataset, task: Task | None = None) -> Experiment:
    """Keep an upload or a stand-in in the session, in place of the last, and make it the current data."""
    choice = DataChoice(dataset.origin, version=uuid4().hex)
    _own()[choice.key] = choice, Lab(dataset, _OWN_BASELINES)
    experiment = held_experiment().with_data(choice)
    wanted = task or experiment.task
    set_experiment(replace(experiment, task=wanted if wanted in tasks_for(choice) else "modes"))
    return held_experiment()


def forget_own_data(key: str) -> None:
    if held_experiment().data.key == key:
        set_experiment(Experiment())
    _own().pop(key, None)


def tasks_for(data: DataChoice) -> tuple[str, ...]:
    if not data.is_own:
        return CATALOGUE[data.key].tasks
    return ("modes", "clusters", "regression") if len(lab_for(data).dataset.columns) == 2 else ("modes", "clusters")


def explore_url(experiment: Experiment, **more: str) -> str:
    """A link relative to any page. It starts a new session, so for a visitor's own data use `open_in_explore`."""
    return f"./?{urlencode(experiment.query() | more, safe=',')}"


def open_in_explore(experiment: Experiment) -> NoReturn:
    """Switch to Explore in this session. Not for use in a callback."""
    set_experiment(experiment)
    st.switch_page(page("explore"), query_params=experiment.query())


@lru_cache(maxsize=_LATEST_LABS)
def _shared_lab(data: DataChoice) -> Lab:
    return _IN_USE.get(data) or _IN_USE.setdefault(data, Lab(CATALOGUE[data.key].load(0, **dict(data.parameters))))


def _own() -> dict[str, tuple[DataChoice, Lab]]:
    held: dict[str, tuple[DataChoice, Lab]] = st.session_state.setdefault("own data", {})
    return held


def _from_link(query: dict[str, str]) -> Experiment:
    try:
        experiment = Experiment.from_query(query)
        if experiment.data.is_own:
            data = own_data(experiment.data.key)
            if data is None or experiment.task not in tasks_for(data):
                raise InputError("It is for data of your own, which no link holds. Load the data again.")
            experiment = replace(experiment, data=data)
        experiment.settings.unit_bandwidth(lab_for(experiment.data).box)
    except InputError as error:
        st.toast(markdown_text(f"The link's settings were not used. {error}"), duration="long")
        return held_experiment()
    return experiment
