import warnings
from dataclasses import replace

import numpy as np
import pytest
from opendp import domains, measurements, measures, metrics, mod

from dpviz.privacy.box import Box
from dpviz.privacy.budget import Budget, BudgetError, Concentrated, Pure
from dpviz.privacy.curator import Curator
from dpviz.privacy.noise import SecureNoise, SimulatedNoise
from dpviz.privacy.partitions import Grid, Knots, Nearest
from dpviz.privacy.queries import Count, Histogram, KernelSum, Select
from dpviz.privacy.rows import UNIT, Rows
from dpviz.privacy.territories import Sites, Territories
from tests.privacy.neighbours import in_unit_cube

ONE = np.ones(1)
QUESTIONS = {
    "count": lambda cost: Count("stage", cost),
    "histogram": lambda cost: Histogram("stage", cost, Grid((np.array([0.0, 0.3, 1.0]),))),
    "clipped_sum": lambda cost: KernelSum("stage", cost, np.array([[0.4]]), np.array([[0.1]]), clip=0.25),
    "select": lambda cost: Select("stage", cost, np.ones(5, dtype=bool), 0.01 * ONE),
}
each_question = pytest.mark.parametrize("method", QUESTIONS)
each_cost = pytest.mark.parametrize("cost", [Pure(0.3), Concentrated(0.002)], ids=["pure", "concentrated"])


class Spy:
    """Adds a fixed whole number, and notes what was asked of it."""

    is_simulation, loudness = False, 1.0

    def __init__(self, added=0):
        self.added, self.calls = added, []

    def laplace(self, scale, size):
        self.calls.append(("laplace", scale))
        return np.full(size, self.added)

    def gaussian(self, scale, size):
        self.calls.append(("gaussian", scale))
        return np.full(size, self.added)

    def select(self, utilities, scale):
        self.calls.append(("exponential", scale))
        self.utilities = utilities
        return int(np.argmax(utilities))


def curator_of(rows, noise):
    budget = Budget(1.0, 1e-6)
    budget.set_aside(0.5)
    return Curator(rows if isinstance(rows, Rows) else in_unit_cube(rows), budget, noise)


def opendp_cost(mechanism, scale, cost):
    """What OpenDP says that noise of this scale costs, where one person moves a total by UNIT."""
    mod.enable_features("contrib")
    integers = domains.vector_domain(domains.atom_domain(T="i64"))
    if mechanism == "laplace":
        return Pure(measurements.make_laplace(integers, metrics.l1_distance(T="i64"), scale).map(UNIT))
    if mechanism == "gaussian":
        return Concentrated(measurements.make_gaussian(integers, metrics.l2_distance(T="f64"), scale).map(float(UNIT)))
    measure = measures.max_divergence() if isinstance(cost, Pure) else measures.zero_concentrated_divergence()
    monotone = metrics.linf_distance(T="i64", monotonic=True)
    return type(cost)(measurements.make_noisy_max(integers, monotone, measure, scale).map(UNIT))


def test_every_way_to_reach_the_rows_is_tested_here():
    public = {name for name in dir(curator_of([[0.5]], Spy())) if not name.startswith("_")}
    without_rows = {"asked", "box", "budget", "has_box", "is_simulation", "loudness", "n_columns", "restrict"}
    assert public - without_rows == set(QUESTIONS)


@each_question
@each_cost
def test_the_noise_drawn_costs_in_opendp_what_was_charged(method, cost):
    spy = Spy()
    curator = curator_of([[0.5]], spy)
    getattr(curator, method)(QUESTIONS[method](cost))
    [(mechanism, scale)], [charge] = spy.calls, curator.budget.spending.charges
    assert (charge.stage, charge.mechanism, charge.cost) == ("stage", mechanism, cost)
    [(unit, true_cost)], [(charged_unit, charged)] = (
        vars(opendp_cost(mechanism, scale, cost)).items(),
        vars(cost).items(),
    )
    assert unit == charged_unit
    assert charged * (1 - 1e-9) <= true_cost <= charged


@each_question
@each_cost
def test_one_person_moves_an_answer_exactly_as_far_as_a_unit_of_noise_does(method, cost):
    if method == "select":
        spy = Spy()
        curator_of([[0.5]], spy).select(QUESTIONS[method](cost))
        assert spy.utilities.tolist() == [0, 0, UNIT, 0, 0]
        return
    by_person, by_noise = (
        getattr(curator_of(rows, spy), method)(QUESTIONS[method](cost)).values.max()
        for rows, spy in (([[0.5]], Spy()), (np.zeros((0, 1)), Spy(UNIT)))
    )
    assert by_noise == (0.25 if method == "clipped_sum" else 1)
    assert by_noise * 0.9999 <= by_person <= by_noise


@each_question
@pytest.mark.parametrize("cost", [Pure(0.51), Concentrated(0.1), Pure(-1.0), Concentrated(np.nan)], ids=repr)
def test_a_refused_charge_reads_no_row_and_draws_no_noise(method, cost, monkeypatch):
    spy = Spy()
    curator = curator_of([[0.5]], spy)
    monkeypatch.setattr(Rows, "cells", lambda *_, **__: pytest.fail("The rows were read."))
    with pytest.raises(BudgetError):
        getattr(curator, method)(QUESTIONS[method](cost))
    assert (spy.calls, curator.asked, curator.budget.spending.charges) == ([], [], ())


@each_question
def test_asking_again_is_charged_again(method):
    ask, query = getattr(curator_of([[0.5]], Spy()), method), QUESTIONS[method](Pure(0.3))
    ask(query)
    with pytest.raises(BudgetError):
        ask(query)


@pytest.mark.parametrize("clip", [0.0, -1.0, np.nan, np.inf, 1e-170])
def test_a_clip_bound_that_cannot_be_enforced_is_refused(clip):
    with pytest.raises(ValueError, match="clip bound"):
        curator_of([[0.5]], Spy()).clipped_sum(replace(QUESTIONS["clipped_sum"](Pure(0.1)), clip=clip))


def test_noise_too_wide_for_64_bits_is_refused_rather_than_cut_off():
    with pytest.raises(ValueError, match="too small"):
        curator_of([[0.5]], SecureNoise()).count(Count("", Pure(1e-8)))


def test_noise_is_added_to_a_total_without_overflow_or_rounding():
    near_the_limit = in_unit_cube([[0.5]], counts=[2**25])
    assert curator_of(near_the_limit, Spy(2**63 - 2**61)).count(Count("", Pure(0.1))).values == [2**27]
    assert curator_of(near_the_limit, Spy(1 - 2**61)).count(Count("", Pure(0.1))).values == [1 / UNIT]


def test_a_selection_never_gets_the_utilities_of_a_different_one_before_it():
    rows, box = Rows([[0.2, 1.8]], None), Box.of((0, 2), 2)
    first = Select("", Pure(0.01), np.ones((3, 3), dtype=bool), np.full(2, 0.3))
    changes = [{}, {"sliced": True}, {"bandwidth": np.array([0.3, 0.1])}, {"allowed": np.ones((1, 9), dtype=bool)}]
    changes.append({"among": Territories(Sites(np.zeros((1, 2)), np.ones(2)), np.array([8]))})
    for change in changes:
        second, used, fresh = replace(first, **change), Spy(), Spy()
        curator = curator_of(rows, used)
        curator.select(first)
        curator.restrict(box)
        if change:  # otherwise the box is all that differs
            curator.select(first)
        curator.select(second)
        curator_of(rows.within(box), fresh).select(second)
        assert used.utilities.tolist() == fresh.utilities.tolist()


def test_each_slice_draws_among_its_own_allowed_cells():
    allowed = np.array([[True, True, True], [True, False, True], [False, False, False]])
    rows = [[0.1, 0.9], [0.5, 0.5], [0.5, 0.5], [0.5, 0.1], [0.9, 0.5]]
    query = Select("", Pure(0.1), allowed, np.full(2, 0.01), sliced=True)
    assert curator_of(rows, Spy()).select(query).tolist() == [2, 0, -1]


@pytest.mark.parametrize(
    "partition",
    [Nearest(np.zeros((0, 1)), ONE), Nearest(np.zeros((1, 3)), ONE), Knots((ONE,)), Grid((ONE,))],
    ids=["no centres", "too many columns", "one knot", "one edge"],
)
@pytest.mark.parametrize("n_rows", [0, 1])
def test_a_faulty_query_fails_whether_or_not_anybody_is_there(partition, n_rows):
    with pytest.raises((ValueError, IndexError)):
        curator_of(np.full((n_rows, 1), 0.5), Spy()).histogram(Histogram("", Pure(0.1), partition))


def test_an_extreme_row_raises_no_warning():
    rows, edges = Rows([[1.7e308], [1.7e308], [0.0]], None), np.array([-1.0, 1.0])
    curator = curator_of(rows, SimulatedNoise(0))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for partition in (Grid((edges,), lattice=ONE / 8), Nearest(np.zeros((1, 1)), ONE / 8), Knots((edges / 8,))):
            curator.histogram(Histogram("", Pure(0.1), partition))
    assert caught == []
