"""The options that `simulate` and `release` share. inputs.py turns them into a table, bounds and settings."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from dpviz.data.files.options import CHOICES, OptionNeeded
from dpviz.errors import InputError

Subparsers: TypeAlias = "argparse._SubParsersAction[Any]"

_OTHER_SPELLINGS = {
    "delimiter": {",": "comma", ";": "semicolon", "\t": "tab", "\\t": "tab", "|": "pipe"},
    "decimal": {".": "point", ",": "comma"},
    "encoding": {"utf8": "utf-8", "utf-16": "utf-16-le", "latin-1": "cp1252", "windows-1252": "cp1252"},
    "date_order": {},
}
_READING_HELP = {
    "encoding": "of a text file",
    "delimiter": "between the cells of a text file",
    "decimal": "the decimal mark",
    "date_order": "of year, month and day",
}


def add_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a CSV, TSV, xlsx or Parquet file")
    data = parser.add_argument_group("the data")
    data.add_argument(
        "--column",
        action="append",
        required=True,
        metavar="NAME=LOW:HIGH",
        help="a column and its public bounds, as numbers or as dates like 2024-01-31; repeat it for each column, "
        "with x before y for regression",
    )
    unit = data.add_mutually_exclusive_group()
    unit.add_argument("--person-column", metavar="NAME", help="an id shared by all of a person's rows")
    unit.add_argument("--count-column", metavar="NAME", help="how many people each row stands for")
    reading = parser.add_argument_group("how to read the file")
    for option, meaning in _READING_HELP.items():
        choices = ", ".join(CHOICES[option])
        reading.add_argument(
            _flag(option), type=_choice(option), choices=CHOICES[option], metavar="WORD", help=f"{meaning}: {choices}"
        )
    reading.add_argument(
        "--date-column", action="append", default=[], metavar="NAME", help="a column of dates; date bounds imply it"
    )
    reading.add_argument(
        "--number-column",
        action="append",
        default=[],
        metavar="NAME",
        help="a column of numbers, even if named like a date; number bounds imply it",
    )
    reading.add_argument("--header-row", type=int, metavar="N", help="the row with the column names, counted from 1")
    reading.add_argument("--sheet", metavar="NAME", help="of a workbook (default: the first)")


def add_settings_options(parser: argparse.ArgumentParser) -> None:
    """Each is None when not given, and all but --task and --settings are fields of Settings."""
    method = parser.add_argument_group("the method")
    method.add_argument("--task", choices=("modes", "clusters", "regression"), help="what to find (default: modes)")
    method.add_argument("--epsilon", type=float, metavar="E", help="the privacy cost; smaller is more private")
    method.add_argument("--delta", type=float, metavar="D", help="default: 1e-6")
    method.add_argument("--settings", type=Path, metavar="FILE", help="settings saved by the app; options override it")
    method.add_argument("--recipe", choices=("auto", "paper"), help="default: auto")
    method.add_argument(
        "--bandwidth", type=_bandwidth, metavar="H[,H...]", help="in the data's units; one, or one a column"
    )
    method.add_argument("--kernel-order", type=int, metavar="N", help="2, 4, 6 or 8 (default: 2)")
    method.add_argument("--n-modes", type=int, metavar="N", help="the number of modes, if it is public knowledge")
    for flag, kind, meaning in (
        ("--clip", float, "the clip bound"),
        ("--steps", int, "of the ascent"),
        ("--step-size", float, "1 is plain mean shift"),
        ("--n-starts", int, "how many starts climb"),
        ("--suppression-radius", float, "around each start, in bandwidths"),
        ("--start-share", float, "the share of the budget that finds the starts"),
    ):
        method.add_argument(flag, type=_auto_or(kind), metavar="N" if kind is int else "X", help=meaning)


def advice_for(error: InputError) -> str:
    """The option that answers the reader's question, if the error is one."""
    if not isinstance(error, OptionNeeded):
        return ""
    if error.option == "date_columns":
        return "(--date-column NAME or --number-column NAME)"
    values = "|".join(CHOICES.get(error.option, ["N" if error.option == "header_row" else "NAME"]))
    return f"({_flag(error.option)} {values})"


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _choice(option: str) -> Callable[[str], str]:
    return lambda text: _OTHER_SPELLINGS[option].get(text.lower(), text.lower())


def _auto_or(kind: type) -> Callable[[str], object]:
    def number(text: str) -> object:
        return text if text == "auto" else kind(text)

    return number


def _bandwidth(text: str) -> object:
    try:
        return text if text == "auto" else tuple(map(float, text.split(","))) if "," in text else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"must be a number, numbers with commas between, or auto, not {text!r}"
        ) from None
