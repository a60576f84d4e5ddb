import traceback

import numpy as np
import pytest

from dpviz.data.reading import Table
from dpviz.errors import InputError
from dpviz.modes.settings import Settings
from dpviz.modes.settings_file import SettingsFile, TunedOn
from dpviz.privacy import noise
from dpviz.release import publishing
from dpviz.release.accounts import BudgetSpentError
from dpviz.release.publishing import Payer, publish
from dpviz.release.record import Amount, Column
from dpviz.release.request import release_request
from tests.release.samples import CENTRES, COLUMNS, PERSON, ROW, release, request, rows


@pytest.mark.parametrize("task", ["modes", "clusters"])
@pytest.mark.parametrize("columns", [COLUMNS, (COLUMNS[0], Column("hours"))])
def test_a_release_finds_the_centres_and_is_recorded_as_it_is_returned(ledger, task, columns):
    made = release(ledger, request(4.0, task=task, columns=columns))
    assert np.array([mode.position for mode in made.outcome.modes[:2]]) == pytest.approx(CENTRES, abs=1.5)
    assert made.outcome.bounds[0] == (0, 100)
    assert ("bounds" in [stage.name for stage in made.outcome.stages]) == (columns != COLUMNS)
    assert sum(stage.epsilon for stage in made.outcome.stages) <= 4
    assert ledger.release(made.id) == made


def test_a_regression_release_holds_its_branches(ledger):
    heaviest = release(ledger, request(4.0, task="regression")).outcome.branches[0]
    assert np.interp(30, heaviest.x, heaviest.y) == pytest.approx(20, abs=2)


def test_no_seed_can_reach_the_noise(ledger, monkeypatch):
    monkeypatch.delattr(noise.SimulatedNoise, "_stream")
    assert release(ledger).outcome.modes != release(ledger).outcome.modes


def test_one_person_with_a_thousand_rows_makes_no_mode(ledger):
    values = np.concatenate([rows(), np.tile([90.0, 10.0], (1000, 1))])
    people = np.minimum(np.arange(7000), 6000)
    by_row = release(ledger, values=values, name="rows").outcome.modes
    by_person = release(ledger, request(unit=PERSON), values, people=people).outcome.modes
    far = [sum(mode.people for mode in modes if mode.position[0] > 85) for modes in (by_row, by_person)]
    assert far[0] > 500
    assert far[1] < 200


@pytest.mark.parametrize("n", [0, 1])
def test_an_empty_or_tiny_file_is_charged_and_answered_like_any_other(ledger, n):
    made = release(ledger, values=rows(n))
    assert made.outcome is not None
    assert made.running_total == Amount.of(1, 1e-6)


def test_too_little_data_for_bounds_is_paid_for_and_names_the_column(ledger):
    made = release(ledger, request(columns=(COLUMNS[0], Column("hours"))), rows(3))
    assert "too little data to estimate bounds for 'hours'" in made.failure
    assert ledger.account("survey").spent == Amount.of(1, 1e-6)


def test_a_spent_budget_is_refused_before_the_file_is_read(ledger):
    with pytest.raises(BudgetSpentError):
        publish(ledger, Payer("survey", "header", 0.5), request(), pytest.fail)


def quoting_a_row(*_):
    raise ValueError("could not convert " + "Quixotine".upper())


def test_an_unforeseen_error_in_reading_quotes_no_row_and_costs_nothing(ledger):
    with pytest.raises(InputError, match="ValueError") as caught:
        publish(ledger, Payer("survey", "header", 5.0), request(), quoting_a_row)
    assert "QUIXOTINE" not in "".join(traceback.format_exception(caught.value))
    assert ledger.accounts() == []


def test_an_unforeseen_error_after_the_charge_quotes_no_row_and_is_not_refunded(ledger, monkeypatch):
    monkeypatch.setattr(publishing, "run_task", quoting_a_row)
    assert "ValueError" in release(ledger).failure
    assert b"QUIXOTINE" not in ledger.path.read_bytes()
    assert ledger.account("survey").spent.epsilon == 1


def test_number_bounds_for_a_column_of_dates_cost_nothing(ledger):
    with pytest.raises(InputError, match="holds dates"):
        publish(ledger, Payer("s", "h", 5.0), request(), lambda: Table(("age", "hours"), rows(), ("age",)))
    assert ledger.accounts() == []


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"task": "regression", "columns": COLUMNS[:1]}, "two columns"),
        ({"bandwidth": (1.0, 2.0, 3.0)}, "bandwidth"),
        ({"bandwidth": 1e9, "columns": (COLUMNS[0], Column("hours"))}, "bandwidth"),
        ({"epsilon": 0}, "epsilon"),
    ],
)
def test_a_request_that_could_only_fail_is_refused_up_front(given, cause):
    with pytest.raises(InputError, match=cause):
        request(**given)


def test_settings_tuned_on_an_upload_are_refused_even_if_overridden():
    with pytest.raises(InputError, match="tuned on uploaded rows"):
        release_request("modes", COLUMNS, ROW, {"clip": 1.0}, SettingsFile("modes", Settings(), TunedOn("upload")))


def test_settings_tuned_on_a_stand_in_come_back_for_the_same_columns_only():
    saved = SettingsFile("modes", Settings(bandwidth=(3.0, 5.0)), TunedOn("stand-in", "s", ("age", "hours")))
    asked = release_request("modes", COLUMNS, ROW, {"epsilon": 0.5, "steps": 2}, saved)
    assert (asked.settings["bandwidth"], asked.settings_origin, asked.typed_settings) == (
        (3, 5),
        "stand-in",
        ("steps",),
    )
    with pytest.raises(InputError, match="in that order"):
        release_request("modes", COLUMNS[::-1], ROW, {}, saved)
