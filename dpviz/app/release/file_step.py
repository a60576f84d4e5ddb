"""Step 1: the file, of which only the header is looked at; whose rows they are; and its name in the ledger."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Final

import streamlit as st

from dpviz import limits
from dpviz.app.held_file import held_file
from dpviz.charts.escaping import markdown_text
from dpviz.data.files.options import OptionNeeded
from dpviz.data.reading import CHOICES, ReadOptions, Table, column_names, read_table
from dpviz.errors import InputError
from dpviz.release.ledger import Ledger
from dpviz.release.publishing import Payer, payer_for, sealed
from dpviz.release.record import Column, Unit

# The form is still filled in after a visit to Explore or Tune.
KEPT: Final[dict[str, Any]] = {"persist_state": "session"}

_UNITS = {
    "row": "Each row is a different person",
    "person": "A person can have several rows",
    "count": "Each row counts several people",
}
_UNIT_COLUMNS = {"person": "Column with each person’s id", "count": "Column with the number of people"}
_OPTIONS = {"decimal": "Decimal mark", "date_order": "Order of dates", "delimiter": "Delimiter", "encoding": "Encoding"}


class _HeaderSufficed(BaseException):
    """Ends a trial read."""


@dataclass(frozen=True, eq=False)
class Upload:
    identity: str
    content: bytes
    options: ReadOptions
    header: tuple[str, ...]
    unit: Unit | None
    payer: Payer

    def read(
        self,
        columns: Sequence[Column],
        progress: Callable[[float], object] | None = None,
        confirm: Callable[[tuple[str, ...]], object] | None = None,
    ) -> Table:
        assert self.unit is not None
        return read_table(
            self.content,
            [column.name for column in columns],
            replace(
                self.options,
                date_columns=tuple(column.name for column in columns if column.is_date),
                number_columns=tuple(column.name for column in columns if not column.is_date),
            ),
            strict=True,
            person_column=self.unit.column if self.unit.kind == "person" else None,
            count_column=self.unit.column if self.unit.kind == "count" else None,
            progress=progress,
            confirm=confirm,
        )

    def assumptions(self, columns: Sequence[Column]) -> tuple[str, ...]:
        """What the reader will assume about these columns. Raises now whatever it would ask."""

        def stop(assumed: tuple[str, ...]) -> None:
            st.session_state["release assumed"] = assumed
            raise _HeaderSufficed

        choices = self.identity, self.options, self.unit, [(column.name, column.is_date) for column in columns]
        if st.session_state.get("release checked") != choices:
            with sealed(), suppress(_HeaderSufficed):
                self.read(columns, confirm=stop)
            st.session_state["release checked"] = choices
        return tuple(st.session_state["release assumed"])


def file_step(ledger: Ledger) -> Upload | None:
    file = held_file("Sensitive file", "release_file")
    if file is None:
        st.caption(
            "CSV, TSV, xlsx or Parquet, with column names in its first row. "
            "It stays in this computer’s memory and is never written to disk."
        )
        return None
    identity, content = file.identity, file.content
    options = _reading_options(identity)
    header = _header(identity, content, options)
    unit = _unit(identity, header)

    name = st.text_input(
        "Data set’s name in the ledger",
        key=f"release name {identity}",
        placeholder="such as Clinic 2026",
        max_chars=limits.MAX_DATASET_NAME,
        help="It is printed on the card. All files about the same people must share one name, and so one budget. "
        "Left empty, it is the name that this header had before, or one made from the column names.",
        **KEPT,
    )
    return Upload(identity, content, options, header, unit, payer_for(ledger, header, name.strip() or None))


def ask_in_place(needed: OptionNeeded, identity: str) -> None:
    """Put the reader's question where it arose. The answer goes to "How to read the file", and can be changed there."""
    option, state = needed.option, st.session_state
    if option not in _OPTIONS:
        raise InputError(f"{needed} Use “How to read the file” in step 1.")
    names = CHOICES[option]

    def answer() -> None:
        state[f"release {option} {identity}"] = state[f"release asks {option}"]

    with st.container(key="release_asks"):
        st.caption(markdown_text(str(needed)))
        st.radio(_OPTIONS[option], names, None, names.get, key=f"release asks {option}", on_change=answer)


def _reading_options(identity: str) -> ReadOptions:
    def ask(widget: Any, option: str, label: str, **more: Any) -> Any:
        return widget(label, key=f"release {option} {identity}", placeholder="not stated", **KEPT, **more) or None

    with st.popover("How to read the file", type="tertiary"):
        st.caption("Guessing from the rows could give one away, so state what the header cannot show.")
        stated = {
            option: ask(
                st.selectbox, option, label, options=CHOICES[option], index=None, format_func=CHOICES[option].get
            )
            for option, label in _OPTIONS.items()
        }
        header_row = ask(st.number_input, "header_row", "Row with the column names", value=None, min_value=1, step=1)
        return ReadOptions(**stated, header_row=header_row, sheet=ask(st.text_input, "sheet", "Sheet of a workbook"))


def _header(identity: str, content: bytes, options: ReadOptions) -> tuple[str, ...]:
    """Remembered, because opening a workbook is slow."""
    known: dict[object, tuple[str, ...]] = st.session_state.get("release header", {})
    if (identity, options) not in known:
        with sealed():
            known = st.session_state["release header"] = {
                (identity, options): column_names(content, options, strict=True)
            }
    return known[identity, options]


def _unit(identity: str, header: tuple[str, ...]) -> Unit | None:
    kind: Any = st.radio(
        "Who is in a row?", _UNITS, index=None, format_func=_UNITS.get, key=f"release unit {identity}", **KEPT
    )
    if kind not in _UNIT_COLUMNS:
        return None if kind is None else Unit(kind)
    column = st.selectbox(_UNIT_COLUMNS[kind], header, index=None, key=f"release {kind} {identity}", **KEPT)
    return None if column is None else Unit(kind, column)
