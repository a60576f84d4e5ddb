from decimal import Decimal

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dpviz.errors import InputError
from dpviz.release.record import Amount, Column
from dpviz.release.request import stand_in_request
from dpviz.release.stand_in import stand_in_dataset
from tests.release.samples import CENTRES, COLUMNS, ROW, release, rows


def request(columns=COLUMNS, share=0.01):
    return stand_in_request(columns, ROW, Amount.of(100, 0.01), share)


def test_stand_in_rows_resemble_the_real_ones_and_are_none_of_them(ledger):
    stand_in = stand_in_dataset(release(ledger, request()))
    distances = cdist(stand_in.values, CENTRES)
    assert (stand_in.origin, stand_in.columns) == ("stand-in", ("age", "hours"))
    assert len(stand_in.values) == pytest.approx(6000, rel=0.25)
    assert np.mean(distances.min(axis=1) < 16) > 0.95
    assert np.mean(distances.argmin(axis=1)) == pytest.approx(1 / 3, abs=0.06)
    assert not np.isin(stand_in.values, rows()).any()


def test_stand_in_data_is_paid_for_once(ledger):
    first, again = release(ledger, request()), release(ledger, request(share=0.5))
    assert np.array_equal(stand_in_dataset(first).values, stand_in_dataset(again).values)
    assert ledger.account("survey").spent == Amount(Decimal(1))


def test_values_heaped_on_round_numbers_stay_heaped(ledger):
    hours = np.random.default_rng(0).choice([20.0, 30.0, 40.0, 50.0], (20_000, 1))
    values = stand_in_dataset(release(ledger, request(COLUMNS[1:]), hours)).values
    heaps, sizes = np.unique(values, return_counts=True)
    assert heaps[sizes > 3000] == pytest.approx([20, 30, 40, 50], abs=0.1)


def test_a_stand_in_that_failed_can_be_bought_again(ledger):
    assert "too little data" in release(ledger, request([Column("age"), Column("hours")]), rows(2)).failure
    assert release(ledger, request()).outcome.crowd is not None


def test_too_many_columns_are_refused():
    with pytest.raises(InputError, match="at most 3 columns"):
        request([Column(name) for name in "abcd"])
