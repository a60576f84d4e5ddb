"""The choices above the stage: data, task, recipe, and the buttons."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dpviz.app.experiment import DataChoice, Experiment
from dpviz.app.explore.display import Display, set_flag
from dpviz.app.explore.live import DRAWS
from dpviz.app.explore.share import share_menu
from dpviz.app.session import held_experiment, lab_for, own_data, set_experiment, tasks_for
from dpviz.data.catalogue import entries_for
from dpviz.modes.settings import Task

_TASKS = {"modes": "Modes", "clusters": "Clusters", "regression": "Regression"}
_RECIPES = {"auto": "Default", "paper": "Paper"}
_RECIPES_HELP = (
    "**Default** starts from a noisy histogram and tunes itself. "
    "**Paper** is DP-GRAMS as published: random starts, then a long noisy climb."
)


def wants_upload(experiment: Experiment) -> bool:
    """Whether the visitor has chosen to upload, though the experiment may still be on other data."""
    return experiment.data.key == "upload" or st.session_state.get("uploading from") == experiment.data


def toolbar(experiment: Experiment, display: Display) -> DeltaGenerator | None:
    """Returns the place for the folded sliders, if it is open."""
    folded = None
    with st.container(key="toolbar", horizontal=True, vertical_alignment="center"):
        if display.shows("data"):
            key = "upload" if wants_upload(experiment) else experiment.data.key
            _choice(st.selectbox, "Data", _data_titles(experiment.task), key, _choose_data, width=240)
        if display.shows("task"):
            # With the data fixed, no task may be offered that would replace it.
            tasks = {t: name for t, name in _TASKS.items() if display.shows("data") or t in tasks_for(experiment.data)}
            _choice(st.segmented_control, "Task", tasks, experiment.task, _choose_task, required=True)
        if display.shows("recipe"):
            st.markdown("Recipe", help=_RECIPES_HELP, width="content")
            _choice(st.segmented_control, "Recipe", _RECIPES, experiment.settings.recipe, _choose_recipe, required=True)
        st.space("stretch")
        if display.shows("noise"):
            st.button("New noise", icon=":material/casino:", type="tertiary", on_click=draw_new_noise)
            st.session_state["draws"] = display.shows_draws
            st.toggle(f"{DRAWS} draws", key="draws", on_change=set_flag, args=("draws", not display.shows_draws))
        st.button("Present", icon=":material/slideshow:", type="tertiary", on_click=set_flag, args=("present", True))
        if display.shows("share"):
            share_menu(experiment, display)
        if display.shows("more"):
            more = st.popover("More", type="tertiary", key="more", on_change="rerun")
            folded = more.container(key="folded", width=280) if more.open else None
    return folded


def column_pickers(experiment: Experiment, display: Display) -> None:
    names = {str(j + 1): name for j, name in enumerate(lab_for(experiment.data).dataset.columns)}

    def choose(side: int, number: str) -> None:
        numbers = [str(column + 1) for column in display.columns]
        numbers[side], numbers[1 - side] = number, numbers[side if numbers[1 - side] == number else 1 - side]
        st.query_params.update(across=numbers[0], up=numbers[1])

    for side, (label, icon) in enumerate((("Column across", "arrow_forward"), ("Column up", "arrow_upward"))):
        value = str(display.columns[side] + 1)
        _choice(st.selectbox, label, names, value, lambda n, s=side: choose(s, n), width=150, icon=f":material/{icon}:")


def draw_new_noise() -> None:
    experiment = held_experiment()
    set_experiment(replace(experiment, seed=(experiment.seed + 1) % 2**32))


def _choice(
    widget: Callable[..., Any],
    label: str,
    names: Mapping[str, str],
    value: str,
    choose: Callable[..., None],
    **more: Any,
) -> None:
    """A widget that always shows `value`, and reports the visitor's choice."""
    st.session_state[label] = value
    widget(
        label,
        list(names),
        format_func=names.__getitem__,
        key=label,
        on_change=lambda: choose(st.session_state[label]),
        label_visibility="collapsed",
        **more,
    )


def _data_titles(task: Task) -> dict[str, str]:
    first, *others = entries_for(task)
    entries = [first, *sorted(others, key=lambda entry: entry.origin != "bundled")]  # real data within sight
    titles = {entry.key: entry.title + " (real)" * (entry.origin == "bundled") for entry in entries}
    if (stand_in := own_data("stand-in")) and task in tasks_for(stand_in):
        titles["stand-in"] = "Stand-in from Release"
    return {"upload": "Upload a file…", **titles}


def _choose_data(key: str) -> None:
    experiment = held_experiment()
    data = own_data(key) or DataChoice(key)
    st.session_state["uploading from"] = experiment.data if data.is_own and not data.version else None
    if data.version or not data.is_own:
        task = experiment.task if experiment.task in tasks_for(data) else "modes"
        set_experiment(replace(experiment.with_data(data), task=task))


def _choose_task(task: Task) -> None:
    experiment = held_experiment()
    was_uploading = wants_upload(experiment)
    if task not in tasks_for(experiment.data):
        if experiment.data.is_own:
            st.toast("Regression needs exactly two columns: x, then y.")
            return
        experiment = experiment.with_data(DataChoice(entries_for(task)[0].key))
    if "regression" in (task, experiment.task):
        experiment = experiment.with_data(experiment.data)  # its settings mean something else
    st.session_state["uploading from"] = experiment.data if was_uploading else None
    set_experiment(replace(experiment, task=task))


def _choose_recipe(recipe: str) -> None:
    set_experiment(held_experiment().with_settings(recipe=recipe))
