"""The guessing game's state and buttons. Each visitor has a game of their own for each ε."""

from dataclasses import dataclass, field
from secrets import randbits

import streamlit as st

from dpviz.app.learn.lesson import Values
from dpviz.charts.lessons.figure import Figure
from dpviz.charts.lessons.guessing import game_figure
from dpviz.study.lessons.guessing import ROUNDS, Sighting, guess_from_position, sighting

ENOUGH_ROUNDS = 10

_ROUNDS_AT_ONCE = 20


@dataclass
class _Game:
    epsilon: float
    current: Sighting
    played: list[tuple[Sighting, bool]] = field(default_factory=list)

    def guess(self, is_in: bool) -> None:
        if len(self.played) == ROUNDS:  # the chart is full, so a new game begins
            self.played.clear()
        self.played.append((self.current, is_in))
        self.current = _fresh(self.epsilon)


def figure(values: Values, seconds: float) -> Figure:
    game = _game(values)
    return game_figure(game.epsilon, game.current, game.played, seconds)


def buttons(values: Values) -> None:
    with st.container(horizontal=True, gap="xsmall", width="content"):
        st.button("She is not in", key="guess-out", on_click=_game(values).guess, args=(False,))
        st.button("She is in", key="guess-in", on_click=_game(values).guess, args=(True,))
        st.button(
            f"Auto-play {_ROUNDS_AT_ONCE}", help="Always picks the nearer heap.", on_click=play_for_me, args=(values,)
        )


def play_for_me(values: Values) -> None:
    game = _game(values)
    for _ in range(_ROUNDS_AT_ONCE):
        game.guess(guess_from_position(game.epsilon, game.current.position))


def has_played_enough(values: Values) -> bool:
    return len(_game(values).played) >= ENOUGH_ROUNDS


def _game(values: Values) -> _Game:
    games: dict[float, _Game] = st.session_state.setdefault("guessing games", {})
    epsilon = values["epsilon"]
    if epsilon not in games:
        games[epsilon] = _Game(epsilon, _fresh(epsilon))
    return games[epsilon]


def _fresh(epsilon: float) -> Sighting:
    """A seed that nobody has seen, so that no answer can be remembered or passed round a class."""
    return sighting(epsilon, randbits(62))
