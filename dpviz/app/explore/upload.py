"""The visitor's own file: its columns, how to read it, and its bounds. It stays in the session's memory."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import streamlit as st

from dpviz import limits
from dpviz.app.held_file import held_file
from dpviz.app.session import forget_own_data, held_experiment, lab_for, own_data, use_own_data
from dpviz.app.tune.work import forget_removed_data
from dpviz.charts.escaping import markdown_text
from dpviz.data.dataset import Dataset
from dpviz.data.dates import date_text, days_from_iso
from dpviz.data.files.options import CHOICES, OptionNeeded, ReadOptions
from dpviz.data.reading import numeric_columns, read_table
from dpviz.data.upload import as_dataset
from dpviz.errors import InputError
from dpviz.privacy.box import Box

_OPTION_LABELS = {
    "encoding": "Encoding",
    "delimiter": "Columns are separated by",
    "decimal": "Decimal mark",
    "date_order": "Dates are written",
}


@dataclass
class _File:
    """Streamlit forgets a page's widgets when the visitor leaves it, so their values are kept here."""

    identity: str
    name: str
    content: bytes
    options: ReadOptions = field(default_factory=ReadOptions)
    offered: dict[ReadOptions, tuple[str, ...]] = field(default_factory=dict)
    columns: tuple[str, ...] | None = None
    loaded: tuple[ReadOptions, tuple[str, ...]] | None = None
    notes: tuple[str, ...] = ()


def upload_panel() -> tuple[str, ...] | None:
    """Returns the reader's notes once an upload is the current data, and None until then."""
    row = st.container(key="upload", horizontal=True, vertical_alignment="center")
    with row.container(width=380):
        held = held_file("Your file", "file", on_change=_forget_last_file)
    if held is None:
        st.subheader("Try it on a file of your own", anchor=False)
        st.markdown(
            "CSV, TSV, xlsx or Parquet, with a header row. The file stays in memory, where no other visitor can see it."
            "\n\nExplore is a simulation and draws the raw rows. To publish from sensitive data, use Release."
        )
        return None
    file: _File = st.session_state.setdefault("uploaded file", _File(held.identity, held.name, held.content))
    picker, bounds, reading = row.container(), row.container(width="content"), row.popover("How to read it")
    try:
        _reading_options(file, reading)
        if not _load(file, picker):
            st.info("Choose one or more columns.")
            return None
    except InputError as error:
        hint = " Say which under “How to read it”." if isinstance(error, OptionNeeded) else ""
        st.error(markdown_text(f"{error}{hint}"))
        return None
    with bounds:
        _bounds_editor()
    return file.notes


def _forget_last_file() -> None:
    st.session_state.pop("run", None)
    st.session_state.pop("uploaded file", None)
    forget_own_data("upload")
    forget_removed_data()
    st.session_state["uploading from"] = held_experiment().data


def _reading_options(file: _File, place: Any) -> None:
    def ask(widget: Any, option: str, label: str, **more: Any) -> Any:
        key = f"{option} {file.identity}"
        st.session_state.setdefault(key, getattr(file.options, option))
        return widget(label, key=key, placeholder="automatic", **more) or None

    stated = {
        option: ask(place.selectbox, option, _OPTION_LABELS[option], options=names, index=None, format_func=names.get)
        for option, names in CHOICES.items()
    }
    header_row = ask(place.number_input, "header_row", "Header row", value=None, min_value=1, step=1)
    sheet = ask(place.text_input, "sheet", "Sheet of a workbook", value=None)
    file.options = ReadOptions(**stated, header_row=header_row, sheet=sheet)


def _load(file: _File, picker: Any) -> bool:
    if file.options not in file.offered:
        file.offered = {file.options: numeric_columns(file.content, file.options)}
    offered = file.offered[file.options]
    if not offered:
        raise InputError("No column holds numbers or dates.")
    key = f"columns {file.identity} {offered}"
    st.session_state.setdefault(key, [name for name in file.columns or () if name in offered] or list(offered[:2]))
    more = {"max_selections": limits.MAX_COLUMNS, "label_visibility": "collapsed", "placeholder": "Columns"}
    file.columns = tuple(picker.multiselect("Columns", offered, key=key, **more))
    if file.columns and file.loaded != (file.options, file.columns):
        with st.spinner("Reading the file"):
            table = read_table(file.content, file.columns, file.options, strict=False)
        use_own_data(as_dataset(table, file.name))
        file.loaded, file.notes = (file.options, file.columns), table.notes
        st.session_state["uploading from"] = None
        st.rerun()  # the toolbar above was drawn for the old data
    return bool(file.columns)


def _bounds_editor() -> None:
    choice = own_data("upload")
    assert choice is not None
    dataset = lab_for(choice).dataset
    with st.popover("Bounds"), st.form(f"bounds {choice.version}", border=False):
        st.caption("Prefilled from the rows, which only a simulation may do. Rows outside count for nothing.")
        texts = []
        for name, low, high in zip(dataset.columns, dataset.low, dataset.high, strict=True):
            written = date_text if name in dataset.date_columns else "{:.15g}".format
            left, right = st.columns(2)
            texts.append(
                [
                    left.text_input(f"{markdown_text(name)} from", written(low).removesuffix(" 00:00:00")),
                    right.text_input(f"{markdown_text(name)} to", written(high).removesuffix(" 00:00:00")),
                ]
            )
        if st.form_submit_button("Apply"):
            try:
                use_own_data(_with_bounds(dataset, texts))
            except InputError as error:
                st.error(markdown_text(str(error)))
            else:
                st.rerun()


def _with_bounds(dataset: Dataset, texts: list[list[str]]) -> Dataset:
    bounds = []
    for name, pair in zip(dataset.columns, texts, strict=True):
        is_date = name in dataset.date_columns
        try:
            bounds.append([days_from_iso(text) if is_date else float(text) for text in pair])
        except ValueError:
            example = "dates such as 2024-03-31" if is_date else "numbers such as 1234.5"
            raise InputError(f"The bounds of {name} must be {example}.") from None
    low, high = np.array(bounds).T
    box = Box.of((low, high))
    return replace(dataset, low=box.low, high=box.high)
