from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from threading import Barrier

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dpviz.data.reading import Table
from dpviz.errors import InputError
from dpviz.modes.density import Density
from dpviz.release.publishing import Payer, publish
from dpviz.release.record import Amount, Column
from dpviz.release.request import stand_in_request
from dpviz.release.stand_in import crowd_in, stand_in_dataset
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


def test_two_buyers_at_once_pay_once_and_get_the_same_rows(ledger):
    both_reading = Barrier(2, timeout=60)

    def read():
        both_reading.wait()
        return Table(("age", "hours"), rows(), (), None)

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: publish(ledger, Payer("survey", "header", 100), request(), read), range(2))
    assert first.outcome.crowd is not None
    assert ledger.releases("survey") == [first] == [second]


def test_a_stand_in_that_was_interrupted_can_be_bought_again(ledger):
    ledger.charge("survey", "header", request(), 100, 0.01)
    assert release(ledger, request()).outcome.crowd is not None


@pytest.mark.parametrize("shape", [(48, 48), (24, 24, 24)])
def test_noise_alone_seldom_makes_a_crowd_and_a_small_real_one_is_kept(shape):
    rng, knots = np.random.default_rng(0), tuple(np.linspace(0, 1, side) for side in shape)
    false_crowds = 0
    for _ in range(40):
        counts = rng.laplace(0, 2, shape)
        counts[(slice(2, 5),) * len(shape)] += 15
        crowd = crowd_in(Density(knots, counts, 2 * np.sqrt(2), np.ones(len(shape))), 15 * 3 ** len(shape))
        assert crowd[(slice(2, 5),) * len(shape)].mean() > 10
        false_crowds += crowd[12:].any() or crowd[:, 12:].any()
    assert false_crowds <= 8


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
