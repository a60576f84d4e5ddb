from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from opendp import combinators, domains, measurements, metrics, mod
from scipy.stats import norm

from dpviz.privacy.budget import Budget, BudgetError, Charge, Concentrated, Pure, best_guess_chance, rho_allowed
from tests.privacy.neighbours import seeded


def opendp_epsilon(rho, delta):
    mod.enable_features("contrib")
    space = domains.atom_domain(T=float, nan=False), metrics.absolute_distance(T=float)
    gaussian = measurements.make_gaussian(*space, scale=float(1 / np.sqrt(2 * rho)))
    return combinators.make_zCDP_to_approxDP(gaussian).map(1.0).epsilon(delta)


def pay(budget, cost, stage=""):
    budget.charge(Charge(stage, "laplace" if isinstance(cost, Pure) else "gaussian", cost))


@pytest.mark.parametrize("epsilon", [1e-3, 0.05, 1.0, 10.0, 300.0])
@pytest.mark.parametrize("delta", [1e-12, 1e-6, 1e-2])
def test_the_allowance_converts_back_to_its_epsilon_in_opendp(epsilon, delta):
    assert 0.99 * epsilon <= opendp_epsilon(rho_allowed(epsilon, delta), delta) <= epsilon * (1 + 1e-9)


@seeded(50)
@given(epsilon=st.floats(1e-3, 50), exponent=st.floats(-15, -1))
def test_a_gaussian_that_takes_the_whole_allowance_is_within_delta_by_its_exact_curve(epsilon, exponent):
    shift = np.sqrt(2 * rho_allowed(epsilon, 10**exponent))
    exact = norm.cdf(shift / 2 - epsilon / shift) - np.exp(epsilon) * norm.cdf(-shift / 2 - epsilon / shift)
    assert exact <= 10**exponent


def test_the_total_is_the_pure_charges_plus_the_whole_allowance():
    budget = Budget(1.0, 1e-6)
    pay(budget, Pure(0.1), "count")
    rho = budget.set_aside(0.6)
    pay(budget, Concentrated(rho / 8), "starts")
    pay(budget, Concentrated(rho / 4), "ascent")
    assert (budget.spending.epsilon, budget.spending.delta) == (pytest.approx(0.7), 1e-6)
    assert budget.spending.epsilon_by_stage() == pytest.approx({"count": 0.1, "starts": 0.2, "ascent": 0.4})
    assert (budget.epsilon_left, budget.rho_left) == pytest.approx((0.3, rho * 5 / 8))


@seeded(100)
@given(requests=st.lists(st.tuples(st.sampled_from(["pure", "aside", "rho"]), st.floats(1e-3, 0.8)), max_size=12))
def test_no_order_of_requests_is_granted_more_than_the_budget(requests):
    budget, granted = Budget(1.0, 1e-6), {"pure": 0.0, "aside": 0.0, "rho": 0.0}
    for kind, amount in requests:
        with suppress(BudgetError):
            if kind == "aside":
                budget.set_aside(amount)
            else:
                pay(budget, Pure(amount) if kind == "pure" else Concentrated(amount / 100))
            granted[kind] += amount
    converted = opendp_epsilon(granted["rho"] / 100, 1e-6) if granted["rho"] else 0
    assert granted["pure"] + converted <= budget.spending.epsilon + 1e-9 <= 1 + 1e-9


@pytest.mark.parametrize("amount", [0.0, -0.1, np.nan, np.inf, 1.0])
@pytest.mark.parametrize("kind", [Pure, Concentrated])
def test_a_senseless_or_unaffordable_charge_is_refused_and_changes_nothing(kind, amount):
    budget = Budget(1.0, 1e-6)
    budget.set_aside(0.5)
    before = budget.spending
    with pytest.raises(BudgetError):
        pay(budget, kind(amount))
    assert budget.spending == before


def test_the_allowance_needs_delta_and_room_and_comes_once():
    twice = Budget(1.0, 1e-6)
    twice.set_aside(0.1)
    for budget, epsilon in ((Budget(1.0, 0.0), 0.1), (Budget(1.0, 1e-6), 1.1), (twice, 0.1)):
        allowed = budget.rho_left
        with pytest.raises(BudgetError):
            budget.set_aside(epsilon)
        assert budget.rho_left == allowed


@pytest.mark.parametrize(("epsilon", "delta"), [(0, 0), (-1, 0), (np.inf, 0), (np.nan, 0), (1, 1), (1, -1e-9)])
def test_a_budget_that_promises_nothing_is_refused(epsilon, delta):
    with pytest.raises(BudgetError):
        Budget(epsilon, delta)


def test_holding_some_back_offers_less_and_never_allows_more():
    budget = Budget(1.0)
    with budget.holding(0.25):
        pay(budget, Pure(budget.epsilon_left))
    assert budget.epsilon_left == pytest.approx(0.25)
    with budget.holding(-1.0), pytest.raises(BudgetError):
        pay(budget, Pure(0.3))


def test_the_odds_of_a_guess():
    assert [round(100 * best_guess_chance(epsilon)) for epsilon in (0.1, 1, 3, 1e9)] == [52, 73, 95, 100]
    assert best_guess_chance(1, 0.1) == pytest.approx((np.e + 0.1) / (1 + np.e))
