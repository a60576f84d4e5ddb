"""The commands that use the ledger: `dpviz release`, `stand-in`, `ledger` and `reopen`."""

import argparse
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from dpviz.cli.options import Subparsers, add_data_options, add_settings_options

_UNIT_AND_BOUNDS = (
    "Each row is taken to be one person unless you give --person-column. A --column without bounds has them "
    "estimated privately, which uses part of the cost."
)


def add_parser(subparsers: Subparsers) -> None:
    release = subparsers.add_parser(
        "release",
        help="publish from sensitive data, with secure noise, charged to the ledger",
        description=f"Make a private release. Every call is a new charge, and is never refunded. {_UNIT_AND_BOUNDS}",
        epilog="example: dpviz release people.csv --column age=0:100 --column income --epsilon 1 --budget 2 --out out",
    )
    _add_spending_options(release)
    add_settings_options(release)
    release.set_defaults(run=_command("release"))

    stand_in = subparsers.add_parser(
        "stand-in",
        help="buy made-up rows that resemble sensitive data, to try settings on for free",
        description=f"Make stand-in data for 1 to 3 columns. Asking for it again is free. {_UNIT_AND_BOUNDS}",
    )
    _add_spending_options(stand_in)
    stand_in.add_argument("--share", type=float, required=True, help="of the data set's total ε to spend, such as 0.2")
    stand_in.set_defaults(run=_command("stand_in"))

    ledger = subparsers.add_parser("ledger", help="list each data set's budget and past releases")
    ledger.add_argument("--dataset", metavar="NAME", help="list only this one")
    _add_ledger_option(ledger)
    ledger.set_defaults(run=_command("list_ledger"))

    reopen = subparsers.add_parser("reopen", help="write a past release's package again, for free")
    reopen.add_argument("release", metavar="ID", help="its number in the ledger, or the path of its results.json")
    _add_out_option(reopen)
    _add_ledger_option(reopen)
    reopen.set_defaults(run=_command("reopen"))


def _add_spending_options(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    _add_out_option(parser)
    _add_ledger_option(parser)
    budget = parser.add_argument_group("the data set's budget")
    budget.add_argument("--dataset", metavar="NAME", help="its name in the ledger (default: from the column names)")
    budget.add_argument("--budget", type=float, metavar="TOTAL", help="ε for all its releases together; set once")
    budget.add_argument("--budget-delta", type=float, metavar="TOTAL", help="the same for δ (default: 1e-5)")


def _add_out_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the package")


def _add_ledger_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ledger", type=Path, metavar="PATH", help="default: $DPVIZ_LEDGER, or in your data folder")


def _command(name: str) -> Callable[[argparse.Namespace], None]:
    return lambda args: getattr(import_module("dpviz.cli.releasing"), name)(args)
