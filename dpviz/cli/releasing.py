"""What the ledger's commands do once their options are parsed. No message here depends on a row."""

import argparse
import sys
from dataclasses import fields
from pathlib import Path

from dpviz.cli.inputs import columns_from, table_from
from dpviz.data.reading import ReadOptions, column_names
from dpviz.errors import InputError
from dpviz.modes.settings import Settings
from dpviz.modes.settings_file import read_settings
from dpviz.release.accounts import account_for, stand_in_among
from dpviz.release.ledger import Ledger
from dpviz.release.publishing import Payer, payer_for, publish, sealed
from dpviz.release.record import Column, Release, Request, Unit
from dpviz.release.request import release_request, stand_in_request
from dpviz.reports.release import statements
from dpviz.reports.release.folder import check_folder, write_folder
from dpviz.reports.release.package import file_names, outcome_in, package_files, read_package


def release(args: argparse.Namespace) -> None:
    saved = read_settings(args.settings) if args.settings else None
    if args.epsilon is None and saved is None:
        raise InputError("Say what this release may cost, with --epsilon.")
    typed = {field.name: value for field in fields(Settings) if (value := getattr(args, field.name, None)) is not None}
    task = args.task or (saved.task if saved else "modes")
    request = release_request(task, _columns(args), _unit(args), typed, saved)
    ledger = Ledger(args.ledger)
    files = _publish(args, ledger, _payer(args, ledger), request)
    sys.stdout.buffer.write(files["results.csv"])


def stand_in(args: argparse.Namespace) -> None:
    if not 0 < args.share < 1:
        raise InputError(f"--share must be above 0 and below 1, not {args.share:g}.")
    ledger = Ledger(args.ledger)
    payer = _payer(args, ledger)
    budget = account_for(payer.name, ledger.account(payer.name), payer.epsilon, payer.delta).budget
    request = stand_in_request(_columns(args), _unit(args), budget, args.share)
    if stand_in_among(ledger.releases(payer.name), request):
        _say("These columns have stand-in data already, so it is written again and nothing is charged.")
    _publish(args, ledger, payer, request)


def list_ledger(args: argparse.Namespace) -> None:
    ledger = Ledger(args.ledger)
    accounts = ledger.accounts() if args.dataset is None else list(filter(None, [ledger.account(args.dataset)]))
    if args.dataset is not None and not accounts:
        raise InputError(f"The ledger {ledger.path} has no data set {args.dataset!r}.")
    _say(f"The ledger is {ledger.path}." if accounts else f"The ledger {ledger.path} has no releases yet.")
    lines = []
    for account in accounts:
        lines.append(f"{account.name}: {account.left} left of {account.budget}")
        for past in ledger.releases(account.name):
            lines.append(f"  {past.id:>3}  {past.created[:10]}  {past.request.cost}  {statements.summary(past)}")
    sys.stdout.buffer.write("".join(f"{_printable(line)}\n" for line in lines).encode())


def reopen(args: argparse.Namespace) -> None:
    by_id = args.release.isdecimal() and len(args.release) < 19
    past = Ledger(args.ledger).release(int(args.release)) if by_id else read_package(Path(args.release))
    files = package_files(past)
    check_folder(args.out, files)
    write_folder(args.out, files)
    _say(f"Wrote release {past.id} of {past.dataset!r} to {args.out} again. Nothing was charged.")


def _publish(args: argparse.Namespace, ledger: Ledger, payer: Payer, request: Request) -> dict[str, bytes]:
    check_folder(args.out, file_names(request.kind))
    made = publish(ledger, payer, request, lambda: table_from(args, strict=True, confirm=_tell))
    files = package_files(made)
    try:
        write_folder(args.out, files)
    except InputError as error:
        where = f" --ledger {args.ledger}" if args.ledger else ""
        raise InputError(f"{error} The result is safe: `dpviz reopen {made.id} --out DIR{where}` writes it.") from None
    _report(made, ledger, args.out)
    return files


def _tell(assumptions: tuple[str, ...]) -> None:
    if assumptions:
        _say(" ".join([*assumptions, "State --decimal or --date-column if that is wrong."]))


def _report(made: Release, ledger: Ledger, folder: Path) -> None:
    request, outcome, account = made.request, outcome_in(made), ledger.account(made.dataset)
    assert account is not None
    _say(f"Release {made.id}: {statements.headline(request, outcome)}, for {request.cost}.")
    if request.kind != "stand-in" and not (outcome.modes or outcome.branches):
        _say(statements.contents(request, outcome))
    _say(f"Protected: {statements.privacy_unit(request.unit)}")
    for caution in statements.cautions(made):
        _say(f"Caution: {caution}")
    _say(f"The data set {account.name!r} has {account.left} left of {account.budget}.")
    _say(f"The package is in {folder}; start with card.html.")


def _payer(args: argparse.Namespace, ledger: Ledger) -> Payer:
    options = ReadOptions(args.encoding, args.delimiter, header_row=args.header_row, sheet=args.sheet)
    with sealed():
        header = column_names(args.file, options, strict=True)
    payer = payer_for(ledger, header, args.dataset, args.budget, args.budget_delta)
    if ledger.account(payer.name) is None:
        if args.budget is None:
            raise InputError(f"The data set {payer.name!r} is new to the ledger. Set its total ε with --budget.")
        for other in ledger.names_for(payer.header_key):
            _say(f"Note: {other!r} has the same header. If it holds the same people, their two budgets add up.")
    return payer


def _columns(args: argparse.Namespace) -> list[Column]:
    return [Column(column.name, column.bounds, column.has_date_bounds) for column in columns_from(args)]


def _unit(args: argparse.Namespace) -> Unit:
    if args.person_column is not None:
        return Unit("person", args.person_column)
    return Unit("row") if args.count_column is None else Unit("count", args.count_column)


def _say(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def _printable(text: str) -> str:
    """A column's name could hold codes that a terminal would act on."""
    return "".join(character if character.isprintable() else "\ufffd" for character in text)
