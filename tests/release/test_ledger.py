import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest

from dpviz.errors import InputError
from dpviz.release.accounts import BudgetSpentError, header_key
from dpviz.release.ledger import Ledger, default_path
from dpviz.release.publishing import payer_for
from dpviz.release.record import Amount
from tests.release.samples import PERSON, request


def charge(ledger, epsilon=0.1, delta=0.0, name="survey", total=(0.3, 1e-5), header="header", **more):
    return ledger.charge(name, header, request(epsilon, delta, **more), *total)


def test_three_tenths_fit_a_budget_of_three_tenths_and_no_more(ledger):
    assert [charge(ledger).running_total.epsilon for _ in range(3)] == [Decimal(n) / 10 for n in (1, 2, 3)]
    with pytest.raises(BudgetSpentError, match="Nothing was charged"):
        charge(Ledger(ledger.path), 0.001)
    assert len(ledger.releases("survey")) == 3


def test_delta_runs_out_on_its_own(ledger):
    charge(ledger, delta=1e-5)
    with pytest.raises(BudgetSpentError):
        charge(ledger, delta=1e-12)
    assert charge(ledger, delta=0.0).running_total == Amount.of(0.2, 1e-5)


@pytest.mark.parametrize("total", [(0.4, None), (0.2, 1e-5), (None, 1e-4), (float("nan"), None)])
def test_the_total_is_set_once(ledger, total):
    charge(ledger)
    with pytest.raises(InputError, match="cannot be changed"):
        charge(ledger, total=total)
    assert charge(ledger, total=(None, None)).budget == Amount.of(0.3, 1e-5)


@pytest.mark.parametrize("total", [(None, None), (0.05, None), (float("inf"), None), (float("nan"), None), (1, 1.0)])
def test_a_refused_first_release_fixes_no_total(ledger, total):
    with pytest.raises(InputError):
        charge(ledger, total=total)
    assert ledger.accounts() == []


def test_a_name_is_the_same_in_any_case_or_spacing_and_stays_text(ledger):
    charge(ledger, name="Café'; DROP TABLE releases; --")
    assert charge(ledger, name="  CAFE\u0301';  drop table releases; -- ").running_total.epsilon == Decimal("0.2")
    assert charge(ledger, name="another").running_total.epsilon == Decimal("0.1")


def test_a_header_gives_the_same_name_in_any_order_or_case():
    assert header_key(["Age", "id"]) == header_key(["ID", "age"]) != header_key(["age, id"])
    assert header_key(["x" * 500, "y"]) != header_key(["x" * 500, "z"])


def test_leaving_out_the_name_does_not_start_a_fresh_budget(ledger):
    header = ["age", "hours"]
    charge(ledger, name="2025", header=header_key(header))
    assert payer_for(ledger, header, None).name == "2025"
    charge(ledger, name="2026", header=header_key(header))
    with pytest.raises(InputError, match="Name the data set"):
        payer_for(ledger, header, None)


def test_forgetting_the_person_column_is_refused_once_it_was_used(ledger):
    charge(ledger)
    assert charge(ledger, unit=PERSON).follows_row_releases
    with pytest.raises(InputError, match="id column 'id'"):
        charge(ledger)


def test_looking_creates_no_file_and_charging_creates_a_private_one(ledger):
    assert ledger.accounts() == []
    assert not ledger.path.parent.exists()
    charge(ledger)
    assert ledger.path.stat().st_mode & 0o077 == 0


def test_the_default_place_is_the_users_data_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("DPVIZ_LEDGER", raising=False)
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert default_path().is_relative_to(tmp_path)


def test_a_name_that_sqlite_would_keep_in_memory_is_a_real_file(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    charge(Ledger(type(tmp_path)(":memory:")))
    assert len(Ledger(tmp_path / ":memory:").releases("survey")) == 1


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 2", "newer dpviz"),
        ("PRAGMA application_id = 7", "another program"),
        ("UPDATE releases SET epsilon = 'lots'", "cannot be used"),
        (None, "not a database"),
    ],
)
def test_a_ledger_that_cannot_be_trusted_is_refused_and_left_alone(ledger, statement, cause):
    charge(ledger)
    if statement:
        with closing(sqlite3.connect(ledger.path, isolation_level=None)) as db:
            db.execute(statement)
    else:
        ledger.path.write_text("age,hours\n" * 100)
    before = ledger.path.read_bytes()
    with pytest.raises(InputError, match=cause):
        charge(ledger)
    assert ledger.path.read_bytes() == before
