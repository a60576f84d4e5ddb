"""The data sets that the audit attacks: small ones that between them reach each branch of the recipes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.regression.result import BranchResult
from dpviz.modes.result import ModeResult, Result
from dpviz.modes.settings import Settings, Task
from dpviz.privacy.box import Box
from dpviz.study.attack import Game, play

Decision = Callable[[Result | None, Floats], bool]  # whether a run shows a clump at the given place

_CENTRES, _SPREAD = (0.25, 0.5), 0.035  # of the crowd's two bumps, in the unit cube
_ON_A_FLANK, _FAR_AWAY = _CENTRES[0] + 1.3 * _SPREAD, 0.87  # on a flank, a person pulls hardest
_NEAR = 0.1
_TIPPING_RUNS = 5

_PURE = Settings(delta=0.0)
_PAPER = Settings(recipe="paper", steps=3, n_starts=3, start_share=0.2)  # brief, with the budget in the steps
_PAPER_STARTS = Settings(recipe="paper", delta=0.0, steps=1, n_starts=1, start_share=0.95)


def shows_a_mode(result: Result | None, place: Floats) -> bool:
    if isinstance(result, BranchResult):
        return bool(np.any(np.abs(result.modes_at(place[0]) - place[1]) < _NEAR))
    return isinstance(result, ModeResult) and bool(np.any(np.abs(result.modes - place).max(axis=1) < _NEAR))


def bounds_reach(result: Result | None, place: Floats) -> bool:
    return result is not None and bool(np.all(place <= result.box.high))


@dataclass(frozen=True)
class Case:
    """A crowd and one more person. With `tips`, they join a clump just large enough to tip that decision."""

    about: str
    columns: int = 2
    people: int = 400  # at ε = 1; the recipes choose by people × ε, so the crowd is scaled to keep their choices
    settings: Settings = Settings()  # noqa: RUF009 (it is frozen)
    task: Task = "modes"
    place: float = _ON_A_FLANK
    own_rows: int = 1
    has_bounds: bool = True
    box_side: float = 1.0
    heaped_on: float = 0.0
    tips: Decision | None = None

    def game(self, epsilon: float = 1.0) -> Game:
        own = self._place() + 0.1 * _SPREAD * np.linspace(0, 1, self.own_rows)[:, None]
        box = Box.of((0, self.box_side), self.columns) if self.has_bounds else None

        def with_clump(size: int) -> Game:
            return Game.of(self.others(size, epsilon), own, box, replace(self.settings, epsilon=epsilon), self.task)

        return with_clump(0 if self.tips is None else _tipping_size(with_clump, self.tips, round(256 / epsilon)))

    def others(self, clump: int, epsilon: float = 1.0) -> Floats:
        """The crowd's rows, and `clump` more around the person."""
        size = round(self.people / epsilon)
        crowd = np.resize(_CENTRES, size)[:, None] + self._scatter(size)
        if self.heaped_on:
            crowd = np.round(crowd / self.heaped_on) * self.heaped_on
        return np.concatenate([crowd, self._place() + self._scatter(clump)])

    def _place(self) -> Floats:
        return np.array([0.5, self.place]) if self.task == "regression" else np.full(self.columns, self.place)

    def _scatter(self, size: int) -> Floats:
        """Offsets around a bump's centre, or along a level branch. A smaller size gives the first of the same."""
        offsets = np.random.default_rng(0).normal(0, _SPREAD, (size, self.columns))
        if self.task == "regression":
            offsets[:, 0] = np.random.default_rng(1).uniform(-0.25, 0.25, size)
        return offsets


def _tipping_size(with_clump: Callable[[int], Game], decision: Decision, most: int) -> int:
    """The size of clump that shows in about half of all runs, by bisection, so that it follows the recipes."""
    hidden, shown = 0, most
    while shown - hidden > 1:
        size = (hidden + shown) // 2
        game = with_clump(size)
        runs = (play(game, seed, is_in=False).result for seed in range(_TIPPING_RUNS))
        if sum(decision(result, game.person[0]) for result in runs) > _TIPPING_RUNS / 2:
            shown = size
        else:
            hidden = size
    return hidden


CASES = {
    "paper": Case("the paper's recipe at its defaults", settings=Settings(recipe="paper")),
    "paper-starts": Case("the paper's recipe, with the budget in one start", 2, 0, _PAPER_STARTS),
    "paper-pure": Case("the paper's recipe, δ = 0, order 4", 1, settings=replace(_PAPER, delta=0.0, kernel_order=4)),
    "paper-outlier": Case("the paper's recipe, a lone outlier", settings=_PAPER, place=_FAR_AWAY),
    "paper-tipping": Case(
        "the paper's recipe, a clump becomes a mode", 1, 400, _PAPER, place=_FAR_AWAY, tips=shows_a_mode
    ),
    "paper-many-columns": Case("the paper's recipe, five columns", 5, 1000, _PAPER),
    "one-column": Case("one column, δ = 0", 1, settings=_PURE),
    "two-columns": Case("two columns, Laplace steps", 2, 2000),
    "three-columns": Case("three columns, Gaussian steps", 3, 2000, Settings(steps=6)),
    "given-bandwidth": Case(
        "the user's bandwidth and number of modes", 1, settings=Settings(bandwidth=0.04, n_modes=3)
    ),
    "heaped": Case("values heaped on round numbers", 1, 4000, heaped_on=0.04),
    "loose-box": Case("a loose box, so a second histogram", 2, 700, box_side=4.0),
    "empty": Case("nobody against one person", 1, 0),
    "outlier": Case("a lone outlier in the corner", place=1.0),
    "tipping": Case("a clump becomes a mode", 1, place=_FAR_AWAY, tips=shows_a_mode),
    "many-columns": Case("eight columns", 8, 2000),
    "many-columns-pure": Case("four columns, δ = 0", 4, 1000, replace(_PURE, steps=1, start_share=0.3)),
    "many-columns-tipping": Case("four columns, a clump becomes a mode", 4, 1000, place=_FAR_AWAY, tips=shows_a_mode),
    "clusters": Case("clustering, a clump becomes a cluster", 1, task="clusters", place=_FAR_AWAY, tips=shows_a_mode),
    "clusters-paper": Case("clustering with the paper's recipe", settings=_PAPER, task="clusters"),
    "clusters-many-columns": Case(
        "clustering in five columns, the paper's recipe", 5, 1000, replace(_PAPER, n_modes=2), "clusters"
    ),
    "regression": Case("regression", 2, 2000, task="regression"),
    "regression-tipping": Case(
        "regression, a clump becomes a branch", task="regression", place=_FAR_AWAY, tips=shows_a_mode
    ),
    "regression-loose-box": Case("regression with a second histogram", 2, 700, task="regression", box_side=4.0),
    "regression-paper": Case("regression with the paper's recipe", settings=_PAPER, task="regression"),
    "bounds": Case(
        "private bounds, a far clump stretches them", 1, 1000, place=9.0, has_bounds=False, tips=bounds_reach
    ),
    "bounds-refusal": Case("private bounds, the data becomes enough", 1, 0, has_bounds=False, tips=bounds_reach),
    "thousand-rows": Case("one person owns 1,000 rows", 1, own_rows=1000),
    "thousand-rows-paper": Case("one person owns 1,000 rows, the paper's recipe", 1, settings=_PAPER, own_rows=1000),
}
