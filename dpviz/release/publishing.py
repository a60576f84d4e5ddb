"""Making a release: check, read, charge, run with secure noise, record. Nothing is shown before it is recorded."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from dpviz.data.files.table_builder import Table
from dpviz.errors import InputError
from dpviz.modes.bounds import TooLittleDataError
from dpviz.modes.settings import Settings
from dpviz.modes.tasks import curator_for, run_task
from dpviz.privacy.box import Box
from dpviz.privacy.noise import SecureNoise
from dpviz.privacy.rows import Rows
from dpviz.release.accounts import account_for, header_key, stand_in_among, tidy_name
from dpviz.release.ledger import Ledger
from dpviz.release.outcomes import outcome_of
from dpviz.release.record import Column, Release, Request


@dataclass(frozen=True)
class Payer:
    """The data set that pays, and its total budget, which is needed only the first time."""

    name: str
    header_key: str
    epsilon: float | None = None
    delta: float | None = None


def payer_for(
    ledger: Ledger, header: Sequence[str], name: str | None, epsilon: float | None = None, delta: float | None = None
) -> Payer:
    """Without a name, a file belongs to the data set that its header was charged to before."""
    key = header_key(header)
    if name is None:
        names = ledger.names_for(key)
        if len(names) > 1 and key not in names:
            raise InputError(f"Files with this header belong to {' and '.join(map(repr, names))}. Name the data set.")
        name = names[0] if len(names) == 1 else key
    return Payer(tidy_name(name), key, epsilon, delta)


def publish(ledger: Ledger, payer: Payer, request: Request, read: Callable[[], Table]) -> Release:
    """`read` must read strictly, into a table that may be overwritten.

    An InputError means that nothing was charged, unless the ledger itself failed.
    The release has a `failure` in place of an outcome when it was paid for and gave nothing.
    """
    is_stand_in = request.kind == "stand-in"
    if is_stand_in and (made := stand_in_among(ledger.releases(payer.name), request)):
        return made
    account_for(payer.name, ledger.account(payer.name), payer.epsilon, payer.delta).check(request)  # before a long read
    settings, noise = Settings(**request.settings), SecureNoise()
    with sealed():
        request, rows = _rows(request, read())
    if not is_stand_in:
        return _buy(ledger, payer, request, rows, settings, noise)
    with ledger.only_buyer():
        made = stand_in_among(ledger.releases(payer.name), request)
        return made or _buy(ledger, payer, request, rows, settings, noise)


def _buy(ledger: Ledger, payer: Payer, request: Request, rows: Rows, settings: Settings, noise: SecureNoise) -> Release:
    release = ledger.charge(payer.name, payer.header_key, request, payer.epsilon, payer.delta)
    try:
        with sealed():
            task = "modes" if request.kind == "stand-in" else request.kind
            known = [column.bounds for column in request.columns]
            outcome = outcome_of(request, run_task(task, curator_for(rows, settings, noise), settings, known))
    except TooLittleDataError as error:
        column = request.columns[error.column]
        hint = "" if column.is_date else " If it holds dates, say so: it was read as numbers."
        return ledger.settle(release, failure=f"{TooLittleDataError(error.column, repr(column.name))}{hint}")
    except InputError as error:
        return ledger.settle(release, failure=str(error))
    return ledger.settle(release, outcome)


@contextmanager
def sealed() -> Iterator[None]:
    """Around code that touches rows: an unforeseen error's text could quote one, so only its type gets out."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"dpviz failed with {type(error).__name__}. The details are withheld, because they could quote a row."
        ) from None


def _rows(request: Request, table: Table) -> tuple[Request, Rows]:
    """The request with its columns as the header has them, and the rows."""
    columns = tuple(
        Column(name, column.bounds, name in table.date_columns)
        for name, column in zip(table.columns, request.columns, strict=True)
    )
    for asked, found in zip(request.columns, columns, strict=True):
        if asked.bounds and found.is_date and not asked.is_date:
            raise InputError(f"Column {found.name!r} holds dates, so its bounds must be dates too.")
    typed = [column.bounds for column in columns if column.bounds]
    box = Box.of(([low for low, _ in typed], [high for _, high in typed])) if len(typed) == len(columns) else None
    rows = Rows(table.values, box, groups=table.people, counts=table.counts, overwrite=True)
    return replace(request, columns=columns), rows
