"""What `dpviz simulate` does once its options are parsed."""

import argparse
import sys

import numpy as np

from dpviz.cli.inputs import ColumnChoice, columns_from, settings_from, table_from
from dpviz.data.reading import Table
from dpviz.data.writing import csv_text
from dpviz.errors import InputError
from dpviz.modes.regression.result import BranchResult
from dpviz.modes.result import ModeResult, Result
from dpviz.modes.settings import Task
from dpviz.modes.settings_file import read_settings
from dpviz.modes.tasks import check_columns, curator_for, run_task
from dpviz.privacy.box import Box
from dpviz.privacy.noise import noise_for
from dpviz.privacy.rows import Rows


def simulate(args: argparse.Namespace) -> None:
    saved = read_settings(args.settings) if args.settings else None
    task: Task = args.task or (saved.task if saved else "modes")
    settings, columns = settings_from(args, saved.settings if saved else None), columns_from(args)
    box = _box(columns)
    settings.unit_bandwidth(box)  # refuses a wrong bandwidth now, rather than after a long read
    check_columns(task, len(columns))
    if args.seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {args.seed}.")

    table = table_from(args, strict=False)
    _say(f"Read {len(table.values):,} usable {'row' if len(table.values) == 1 else 'rows'}.")
    for note in (*table.notes, *_bounds_notes(table, box)):
        _say(note)
    rows = Rows(table.values, box, groups=table.people, counts=table.counts, overwrite=True)
    dated = [position for position, name in enumerate(table.columns) if name in table.date_columns]
    del table  # the fit may need its memory
    result = run_task(task, curator_for(rows, settings, noise_for(args.seed)), settings)

    text = _as_csv(task, result, [column.name for column in columns], dated)
    sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
    if text.count("\n") == 1:
        _say("Nothing stood out from the noise. More rows, a larger --epsilon or tighter bounds would help.")
    _say(f"Simulated at epsilon {settings.epsilon:g} with seed {args.seed}. This output is not private.")


def _box(columns: list[ColumnChoice]) -> Box:
    for column in columns:
        if column.bounds is None:
            raise InputError(f"Give the bounds of {column.name!r}, as in --column {column.name + '=0:100'!r}.")
    low, high = np.array([column.bounds for column in columns]).T
    return Box.of((low, high))


def _bounds_notes(table: Table, box: Box) -> list[str]:
    notes = []
    for name, column, low, high in zip(table.columns, table.values.T, box.low, box.high, strict=True):
        if outside := np.count_nonzero((column < low) | (column > high)):
            notes.append(f"The bounds of {name!r} leave out {outside:,} of them.")
    return notes


def _as_csv(task: Task, result: Result, names: list[str], dated: list[int]) -> str:
    if isinstance(result, BranchResult):
        return csv_text([*names, "branch"], result.table()[:, [1, 2, 0]].tolist(), dated)
    assert isinstance(result, ModeResult)
    if task == "clusters":
        return csv_text([*names, "size"], np.column_stack([result.modes, result.sizes.round()]).tolist(), dated)
    return csv_text(names, result.modes.tolist(), dated)


def _say(message: str) -> None:
    print(message, file=sys.stderr)
