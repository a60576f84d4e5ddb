import pytest

from dpviz.charts.wording import headline, odds_text, position_text
from dpviz.data.catalogue import load
from dpviz.modes.settings import Settings
from dpviz.study.lab import Lab
from dpviz.study.outcome import Outcome


@pytest.mark.parametrize(
    ("epsilon", "odds"),
    [(0.1, "52 times in 100"), (1, "73 times in 100"), (6, "998 times in 1,000"), (1e9, "every time")],
)
def test_odds_never_round_up_to_certainty_while_doubt_remains(epsilon, odds):
    assert odds_text(epsilon, 0) == odds


@pytest.mark.parametrize(
    ("key", "settings", "words"),
    [
        ("corners", Settings(), "Found all 4 modes."),
        ("corners", Settings(n_modes=3), "Found 3 of 4 modes."),
        ("noise", Settings(), "Found no modes, and there are none."),
        ("old-faithful", Settings(10, bandwidth=(0.4, 6)), "Found both modes."),
    ],
)
def test_the_headline_counts_what_was_found(key, settings, words):
    assert headline(Outcome.of(Lab(load(key)), "modes", settings, 0)) == words


def test_positions_suit_the_columns_range_and_kind():
    assert position_text(-2.98765, load("corners"), 0) == "−2.99"
    assert position_text(-0.0001, load("corners"), 0) == "0.00"
    assert position_text(11_323.2, load("ridership"), 0) == "2001-01-01"
