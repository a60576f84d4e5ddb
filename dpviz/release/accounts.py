"""A data set's account in the ledger, and the rules for what may be charged to it."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256

from dpviz import limits
from dpviz.errors import InputError
from dpviz.release.record import Amount, Release, Request

DEFAULT_BUDGET_DELTA = 1e-5
_NAMES_SHOWN = 40  # characters of the header in a default name


class BudgetSpentError(InputError):
    """The data set cannot pay for the request. Nothing was charged."""


@dataclass(frozen=True)
class Account:
    name: str
    budget: Amount
    spent: Amount = Amount()  # noqa: RUF009 (frozen)
    person_column: str | None = None  # of the latest release that named one

    @property
    def left(self) -> Amount:
        return self.budget - self.spent

    def check(self, request: Request) -> None:
        if self.person_column is not None and request.unit.kind == "row":
            raise InputError(
                f"Earlier releases of {self.name!r} protect people by the id column {self.person_column!r}. "
                "Name that column here too, or this release would undo their promise."
            )
        if not self.left.covers(request.cost):
            advice = "Past releases reopen for free." if self.left.epsilon == 0 else "Ask for no more than that."
            raise BudgetSpentError(
                f"The privacy budget of {self.name!r} cannot pay for {request.cost}: of its total of {self.budget}, "
                f"what is left is {self.left}. Nothing was charged. {advice}"
            )


def account_for(name: str, existing: Account | None, epsilon: float | None, delta: float | None) -> Account:
    """The account to charge. The total (`epsilon`, `delta`) opens a new one, or must agree with `existing`."""
    if existing:
        total = existing.budget
        stated = Amount.of(
            float(total.epsilon) if epsilon is None else epsilon, float(total.delta) if delta is None else delta
        )
        if stated != total:
            raise InputError(f"The total budget of {existing.name!r} was set to {total}, and cannot be changed.")
        return existing
    if epsilon is None:
        raise InputError(f"The data set {name!r} is new to the ledger, so its total budget must be set.")
    delta = DEFAULT_BUDGET_DELTA if delta is None else delta
    for letter, value, (low, high) in (("ε", epsilon, limits.EPSILON_RANGE), ("δ", delta, limits.DELTA_RANGE)):
        if not low <= value <= high:
            raise InputError(f"The budget's total {letter} must be from {low:g} to {high:g}, not {value:g}.")
    return Account(name, Amount.of(epsilon, delta))


def tidy_name(name: str) -> str:
    tidy = " ".join(unicodedata.normalize("NFC", name).split())
    if not 1 <= len(tidy) <= limits.MAX_DATASET_NAME or not tidy.isprintable():
        raise InputError(f"A data set's name must be 1 to {limits.MAX_DATASET_NAME} printable characters.")
    return tidy


def header_key(header: Iterable[str]) -> str:
    """A name for the data set from its column names alone, whatever their order and letter case."""
    names = sorted(name.casefold() for name in header)
    shown = "".join(filter(str.isprintable, ", ".join(names)))
    shown = shown if len(shown) <= _NAMES_SHOWN else shown[:_NAMES_SHOWN].rstrip() + "…"
    return tidy_name(f"{shown} ({sha256(chr(0).join(names).encode()).hexdigest()[:8]})")


def stand_in_among(releases: Iterable[Release], request: Request) -> Release | None:
    """The finished stand-in data with the request's columns, which need not be bought again."""
    wanted = [name.casefold() for name in request.names]
    for release in releases:
        made = release.request
        if made.kind == "stand-in" and release.outcome and [name.casefold() for name in made.names] == wanted:
            return release
    return None
