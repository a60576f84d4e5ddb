import numpy as np
import pytest
from scipy.stats import binom

from dpviz.errors import InputError
from dpviz.modes import tasks
from dpviz.modes.settings import Settings
from dpviz.privacy.box import Box
from dpviz.privacy.budget import Concentrated, Pure, best_guess_chance
from dpviz.privacy.queries import Count, KernelSum, Select
from dpviz.privacy.rows import PERSON
from dpviz.study.attack import Game, luck_band, play, running_score

BOX = Box.of((0, 1), 1)
CROWD = np.random.default_rng(0).normal(0.5, 0.05, (100, 1))


def ask_one_query(monkeypatch, method, query):
    def task(curator, _):
        if isinstance(query.cost, Concentrated):
            curator.budget.set_aside(20)
        getattr(curator, method)(query)

    monkeypatch.setitem(tasks._TASKS, "modes", task)
    return Game.of(np.zeros((0, 1)), [0.75], BOX, Settings(epsilon=20))


@pytest.mark.parametrize(
    ("method", "query", "chance"),
    [
        ("count", Count("", Pure(1.0)), 1 - np.exp(-0.5) / 2),
        ("clipped_sum", KernelSum("", Concentrated(0.5), np.array([[0.65]]), np.array([[0.1]]), 0.2), 0.6915),
        ("select", Select("", Pure(2.0), np.ones(2, dtype=bool), np.array([0.01])), 0.25 + 0.5 / (1 + np.exp(-2))),
    ],
    ids=["laplace", "gaussian", "exponential"],
)
def test_against_one_query_the_attacker_does_as_well_as_theory_allows(method, query, chance, monkeypatch):
    game = ask_one_query(monkeypatch, method, query)
    rounds = [play(game, seed) for seed in range(800)]
    assert np.mean([r.guess == r.is_in for r in rounds]) == pytest.approx(chance, abs=0.05)
    # A true likelihood ratio averages 1 over runs without the person.
    assert np.mean([np.exp(r.loss) for r in rounds if not r.is_in]) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("recipe", ["auto", "paper"])
def test_the_non_private_method_gives_the_person_away_every_time(recipe):
    game = Game.of(CROWD, [0.9], BOX, Settings(recipe=recipe))
    rounds = [play(game, seed, noise_share=0) for seed in range(10)]
    assert {(r.is_in, r.guess) for r in rounds} == {(False, False), (True, True)}


def test_the_private_method_holds_the_attacker_between_a_coin_and_the_odds():
    game = Game.of(CROWD[:0], [1.0], BOX, Settings(delta=0, start_share=0.98))
    rounds = [play(game, seed) for seed in range(150)]
    score = running_score([r.guess == r.is_in for r in rounds])[-1]
    assert luck_band(0.5, 150)[1][-1] < score <= luck_band(best_guess_chance(1), 150)[1][-1]
    assert max(abs(r.loss) for r in rounds) <= 1


def test_a_seed_repeats_a_round_and_no_seed_draws_secure_noise():
    game = Game.of(CROWD, [0.9], BOX, Settings())
    assert play(game, 3).loss == play(game, 3).loss
    assert [play(game, seed).result.is_simulation for seed in (3, None)] == [True, False]


def test_a_person_with_many_rows_is_one_person():
    game = Game.of(CROWD, np.full((8, 1), 0.9), BOX, Settings())
    assert [rows.cells().weights.sum() / PERSON for rows in game.worlds] == [100, 101]


def test_a_refusal_that_noise_caused_is_an_output_but_wrong_settings_are_an_error():
    assert play(Game.of(CROWD[:1], [0.9], None, Settings()), 0).result is None
    with pytest.raises(InputError, match="bandwidth"):
        play(Game.of(CROWD, [0.9], BOX, Settings(bandwidth=(1.0, 2.0))), 0)


def test_the_running_score():
    assert running_score([True, False, False, True]).tolist() == [1, 1 / 2, 1 / 3, 1 / 2]


def test_the_band_of_luck_is_the_binomial_one():
    played = np.arange(1, 61)
    assert np.array(luck_band(0.73, 60)) == pytest.approx(np.array(binom.interval(0.95, played, 0.73)) / played)
