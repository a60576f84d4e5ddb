"""Step 2: the task, the columns with their bounds, and where the settings come from."""

from dataclasses import dataclass
from math import isfinite
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dpviz import limits
from dpviz.app.held_file import held_file
from dpviz.app.release.file_step import KEPT, Upload, ask_in_place
from dpviz.app.release.job import JUST_MADE
from dpviz.app.session import held_experiment, lab_for
from dpviz.charts.escaping import html_text, markdown_text
from dpviz.data.dates import date_text, days_from_iso
from dpviz.data.files.header import suggests_dates
from dpviz.data.files.options import OptionNeeded
from dpviz.errors import InputError
from dpviz.modes.settings import Task
from dpviz.modes.settings_file import SettingsFile, TunedOn, read_settings
from dpviz.release.ledger import Ledger
from dpviz.release.record import Column
from dpviz.release.request import usable_origin
from dpviz.release.stand_in import stand_in_title

_TASKS = {"modes": "Modes", "clusters": "Clusters", "regression": "Branches of y along x"}
_AUTOMATIC, _FILE, _STAND_IN = "Automatic", "From a settings file", "As tuned on the stand-in data"


@dataclass(frozen=True)
class Question:
    task: Task
    columns: tuple[Column, ...]
    saved: SettingsFile | None
    n_modes: int | None
    has_settings: bool  # without usable ones there can be no release, but there can be stand-in data


def question_step(ledger: Ledger, upload: Upload) -> Question | None:
    task_place, columns_place, settings_place = st.container(), st.container(), st.container()
    problems: list[InputError] = []  # raised last, because Streamlit forgets the widgets that an error skips
    saved, has_settings = None, True
    with settings_place:
        source_place, number_place = st.columns([3, 2], gap="xsmall")
        n_modes = number_place.number_input(
            "How many",
            1,
            limits.MAX_MODES,
            None,
            key="release n_modes",
            placeholder="unknown",
            help="The number of modes, clusters or branches. Give it only if it is public knowledge.",
            **KEPT,
        )
        try:
            saved = _saved_settings(source_place, upload)
        except InputError as error:
            st.error(markdown_text(str(error)))
            has_settings = False
    task: Any = task_place.segmented_control(
        "Task",
        _TASKS,
        default=saved.task if saved else "modes",
        required=True,
        format_func=_TASKS.__getitem__,
        key=f"release task {saved and saved.task}",
        label_visibility="collapsed",
        **KEPT,
    )
    with columns_place:
        columns = _columns(upload, task, _earlier_columns(ledger, upload), problems)
    if problems:
        raise problems[0]
    if columns and upload.unit:
        try:
            assumed = upload.assumptions(columns)
        except OptionNeeded as error:
            with columns_place:
                ask_in_place(error, upload.identity)
            return None
        if assumed:
            st.caption(markdown_text(" ".join([*assumed, "If that is wrong, use “How to read the file” in step 1."])))
    return Question(task, columns, saved, n_modes, has_settings) if columns else None


def _columns(upload: Upload, task: Task, earlier: dict[str, Column], problems: list[InputError]) -> tuple[Column, ...]:
    names = st.multiselect(
        "Columns: x, then y" if task == "regression" else "Columns",
        upload.header,
        key=f"release columns {upload.identity}",
        max_selections=limits.MAX_COLUMNS,
        placeholder="Choose columns of numbers or dates",
        **KEPT,
    )
    columns = []
    for name in names:
        likely = earlier.get(name, Column(name, is_date=suggests_dates(name)))
        try:
            columns.append(_column(name, f"{upload.identity} {name}", likely))
        except InputError as error:
            problems.append(error)
    if names:
        reused = " Those filled in are from an earlier release." if earlier.keys() & names else ""
        st.caption(
            "Type bounds that you know without looking at the rows. Empty ones are estimated privately, "
            f"which uses part of ε and needs about a thousand people.{reused}"
        )
    return tuple(columns)


def _column(name: str, key: str, earlier: Column) -> Column:
    title, *sides, dates = st.columns([5, 5, 5, 4], gap="xsmall", vertical_alignment="center")
    title.html(f'<p class="release-column">{html_text(name)}</p>')
    is_date = dates.checkbox("dates", earlier.is_date, key=f"release dates {key}", **KEPT)
    state, keys = st.session_state, {word: f"release {word} {key}" for word in ("from", "to")}
    if earlier.bounds and state.get(f"release offered {key}") != earlier.bounds:  # once, so that they can be cleared
        state[f"release offered {key}"] = earlier.bounds
        if not any(map(state.get, keys.values())):
            for side_key, side in zip(keys.values(), earlier.bounds, strict=True):
                state[side_key] = _bound_text(side, earlier.is_date)
    texts = [
        place.text_input(
            f"{markdown_text(name)} {word}",
            key=keys[word],
            placeholder=word,
            label_visibility="collapsed",
            **KEPT,
        ).strip()
        for place, word in zip(sides, keys, strict=True)
    ]
    if not any(texts):
        return Column(name, None, is_date)
    try:
        low, high = map(days_from_iso if is_date else float, texts)
    except ValueError:
        example = "dates such as 2024-03-31" if is_date else "numbers such as 1234.5 (for dates, tick the box)"
        raise InputError(f"Give {name!r} two bounds, as {example}, or leave both empty.") from None
    if not (low < high and isfinite(high - low)):
        raise InputError(f"The bounds of {name!r} must be finite, with the lower one first.")
    return Column(name, (low, high), is_date)


def _bound_text(value: float, is_date: bool) -> str:
    return date_text(value).removesuffix(" 00:00:00") if is_date else repr(value).removesuffix(".0")


def _earlier_columns(ledger: Ledger, upload: Upload) -> dict[str, Column]:
    """Bounds that were published already, and so need not be bought again."""
    key = f"release earlier {upload.identity} {upload.payer.name}"
    if key not in st.session_state or JUST_MADE in st.session_state:
        st.session_state[key] = {
            column.name: Column(column.name, bounds, column.is_date)
            for release in ledger.releases(upload.payer.name)
            if release.outcome
            for column, bounds in zip(release.request.columns, release.outcome.bounds, strict=True)
        }
    earlier: dict[str, Column] = st.session_state[key]
    return earlier


def _saved_settings(place: DeltaGenerator, upload: Upload) -> SettingsFile | None:
    experiment = held_experiment()
    tuned = lab_for(experiment.data).dataset if experiment.data.key == "stand-in" else None
    sources = [_AUTOMATIC, _FILE, *[_STAND_IN] * bool(tuned)]
    # A visitor who comes back from this file's stand-in data finds its settings chosen.
    is_back = tuned is not None and tuned.title == stand_in_title(upload.payer.name)
    key = f"release settings {upload.identity} {tuned and experiment.data.version}"
    source = place.selectbox("Settings", sources, sources.index(_STAND_IN) if is_back else 0, key=key, **KEPT)
    if source == _AUTOMATIC:
        return None
    if tuned and source == _STAND_IN:
        saved = SettingsFile(experiment.task, experiment.settings, TunedOn.of(tuned))
    elif file := held_file("Settings file", "release_settings", suffix="json"):
        saved = read_settings(file.content)
    else:
        raise InputError("Add a settings file from the Tune page, or go back to automatic settings.")
    usable_origin(saved)
    return saved
