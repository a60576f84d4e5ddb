"""The ledger: every data set's total budget, and every release with its cost and result. See docs/formats.md.

Each call is one SQLite transaction under the write lock, so processes that race take turns.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import msgspec
from platformdirs import user_data_path

from dpviz.errors import InputError
from dpviz.release.accounts import Account, account_for, tidy_name
from dpviz.release.record import Amount, Outcome, Release, Request

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"dpvz")
_PATIENCE_SECONDS = 60
_SCHEMA = (
    """CREATE TABLE datasets (
        key TEXT PRIMARY KEY, name TEXT NOT NULL, epsilon TEXT NOT NULL, delta TEXT NOT NULL)""",
    """CREATE TABLE releases (
        id INTEGER PRIMARY KEY AUTOINCREMENT, dataset TEXT NOT NULL REFERENCES datasets, header_key TEXT NOT NULL,
        created TEXT NOT NULL, epsilon TEXT NOT NULL, delta TEXT NOT NULL,
        request TEXT NOT NULL, failure TEXT, outcome TEXT)""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)


def default_path() -> Path:
    return Path(os.environ.get("DPVIZ_LEDGER") or user_data_path("dpviz", appauthor=False) / "ledger.sqlite")


class Ledger:
    """Only a charge creates the file."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = (path or default_path()).expanduser()

    def accounts(self) -> list[Account]:
        with self._transaction() as db:
            return [_account(db, row) for row in db.execute("SELECT * FROM datasets ORDER BY key").fetchall()]

    def account(self, name: str) -> Account | None:
        with self._transaction() as db:
            return _find_account(db, name)

    def names_for(self, header_key: str) -> list[str]:
        """The data sets to which files with this header have been charged."""
        query = (
            "SELECT name FROM datasets WHERE key IN (SELECT dataset FROM releases WHERE header_key = ?) ORDER BY key"
        )
        with self._transaction() as db:
            return [row["name"] for row in db.execute(query, [header_key])]

    def releases(self, name: str) -> list[Release]:
        """One data set's, oldest first."""
        with self._transaction() as db:
            ids = db.execute("SELECT id FROM releases WHERE dataset = ? ORDER BY id", [_key(name)]).fetchall()
            return [_release(db, row["id"]) for row in ids]

    def release(self, release_id: int) -> Release:
        with self._transaction() as db:
            return _release(db, release_id)

    def charge(
        self, name: str, header_key: str, request: Request, epsilon: float | None, delta: float | None
    ) -> Release:
        """Commit the request's whole cost, for good, or refuse it. `epsilon` and `delta` are the data set's total."""
        with self._transaction(writing=True) as db:
            account = account_for(tidy_name(name), _find_account(db, name), epsilon, delta)
            account.check(request)
            db.execute(
                "INSERT OR IGNORE INTO datasets VALUES (?, ?, ?, ?)",
                [_key(name), account.name, *_texts(account.budget)],
            )
            created = datetime.now(UTC).isoformat(timespec="seconds")
            added = db.execute(
                "INSERT INTO releases (dataset, header_key, created, epsilon, delta, request) VALUES (?,?,?,?,?,?)",
                [_key(name), header_key, created, *_texts(request.cost), _json(request)],
            )
            return _release(db, added.lastrowid or 0)

    def settle(self, release: Release, outcome: Outcome | None = None, failure: str | None = None) -> Release:
        """Record how a charged release ended."""
        with self._transaction(writing=True) as db:
            db.execute(
                "UPDATE releases SET outcome = ?, failure = ? WHERE id = ? AND outcome IS NULL AND failure IS NULL",
                [outcome and _json(outcome), failure, release.id],
            )
            return _release(db, release.id)

    @contextmanager
    def only_buyer(self) -> Iterator[None]:
        """Makes other buyers of stand-in data wait. A pending row would not do: it may be from a process that died."""
        with self._errors_explained():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(f"{self.path.resolve()}-lock", timeout=_PATIENCE_SECONDS)) as lock:
                lock.execute("BEGIN EXCLUSIVE")
                yield

    @contextmanager
    def _transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        with self._errors_explained():
            if writing and not self.path.exists():
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self.path.touch(mode=0o600)
            is_on_disk = writing or (self.path.exists() and self.path.stat().st_size > 0)
            # Absolute, because SQLite gives some relative names a meaning of its own.
            where = self.path.absolute() if is_on_disk else ":memory:"
            with closing(sqlite3.connect(where, timeout=_PATIENCE_SECONDS, isolation_level=None)) as db:
                db.row_factory = sqlite3.Row
                db.execute("PRAGMA synchronous = EXTRA")  # a charge must survive a power cut that follows it
                db.execute("BEGIN IMMEDIATE")
                self._check_or_lay_out(db)
                yield db
                db.execute("COMMIT")

    @contextmanager
    def _errors_explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, msgspec.DecodeError, ArithmeticError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise InputError(f"The ledger {self.path} cannot be used: {cause}.") from None

    def _check_or_lay_out(self, db: sqlite3.Connection) -> None:
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in _SCHEMA:
                db.execute(statement)
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(f"{self.path} is another program's database, not a dpviz ledger. It was left as it is.")
        if db.execute("PRAGMA user_version").fetchone()[0] != VERSION:
            raise InputError(f"The ledger {self.path} was written by a newer dpviz. Upgrade dpviz to use it.")


def _key(name: str) -> str:
    return tidy_name(name).casefold()


def _texts(amount: Amount) -> tuple[str, str]:
    return str(amount.epsilon), str(amount.delta)


def _amount(row: sqlite3.Row) -> Amount:
    return Amount(Decimal(row["epsilon"]), Decimal(row["delta"]))


def _json(value: Request | Outcome) -> str:
    return msgspec.json.encode(value).decode()


def _find_account(db: sqlite3.Connection, name: str) -> Account | None:
    row = db.execute("SELECT * FROM datasets WHERE key = ?", [_key(name)]).fetchone()
    return None if row is None else _account(db, row)


def _account(db: sqlite3.Connection, dataset: sqlite3.Row) -> Account:
    account = Account(dataset["name"], _amount(dataset))
    query = "SELECT epsilon, delta, request FROM releases WHERE dataset = ? ORDER BY id"
    for row in db.execute(query, [dataset["key"]]):
        unit = msgspec.json.decode(row["request"], type=Request).unit
        person_column = unit.column if unit.kind == "person" else account.person_column
        account = replace(account, spent=account.spent + _amount(row), person_column=person_column)
    return account


def _release(db: sqlite3.Connection, release_id: int) -> Release:
    row = db.execute("SELECT * FROM releases WHERE id = ?", [str(release_id)]).fetchone()
    if row is None:
        raise InputError(f"The ledger has no release {release_id}.")
    dataset = db.execute("SELECT * FROM datasets WHERE key = ?", [row["dataset"]]).fetchone()
    so_far = db.execute(
        "SELECT epsilon, delta, json_extract(request, '$.unit.kind') AS unit "
        "FROM releases WHERE dataset = ? AND id <= ?",
        [row["dataset"], row["id"]],
    ).fetchall()
    request = msgspec.json.decode(row["request"], type=Request)
    return Release(
        id=row["id"],
        dataset=dataset["name"],
        created=row["created"],
        request=request,
        budget=_amount(dataset),
        running_total=sum(map(_amount, so_far), Amount()),
        follows_row_releases=request.unit.kind == "person" and any(earlier["unit"] == "row" for earlier in so_far),
        outcome=row["outcome"] and msgspec.json.decode(row["outcome"], type=Outcome),
        failure=row["failure"],
    )
