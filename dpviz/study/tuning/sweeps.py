"""Runs over a grid of one or two settings: curves beside the non-private floor, or a heat map."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.settings import Settings, Task
from dpviz.study.tuning.dials import AUTOMATIC, RESOURCES, Dial
from dpviz.study.tuning.tables import Record, Trials, coarse_to_fine, mean, measured, quantile, records, trial_array
from dpviz.study.tuning.trials import Readings, Run, Trial

Cell = tuple[int, ...]

_AUTOMATIC_RUNS = 3
_LUCK = 1.15  # the best of many cells is this much better by chance alone


@dataclass(frozen=True)
class Sweep:
    """Every cell gets the seeds 0, 1, 2 and so on, so that cells differ by their settings more than by luck."""

    task: Task
    settings: Settings
    dials: tuple[Dial, ...]
    runs: int
    has_truth: bool

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(dial.values) for dial in self.dials)

    @cached_property
    def trials(self) -> Trials:
        cells = {cell: self._cell_trial(self.values_at(*cell)) for cell in np.ndindex(self.shape)}
        return trial_array((*self.shape, self.runs), lambda *index: _reseeded(cells[index[:-1]], index[-1]))

    def values_at(self, *cell: int) -> dict[str, Any]:
        return {dial.name: dial.values[i] for dial, i in zip(self.dials, cell, strict=True)}

    def wanted(self, readings: Readings) -> list[Trial]:
        return coarse_to_fine(self.trials)

    def records(self, readings: Readings) -> list[Record]:
        return records(self.trials, readings, self.values_at)

    def _cell_trial(self, values: dict[str, Any]) -> Trial:
        changes = {name: value for name, value in values.items() if name != "n"}
        run = Run(replace(self.settings, **changes), 0, values.get("n"))
        # One reference for all cells, or the widest bandwidth would win by agreeing with its own blur.
        unswept = {name: getattr(Settings(), name) for name in changes if name != "recipe"}
        return Trial(self.task, run, None if self.has_truth else Run.baseline(replace(run.settings, **unswept)))


@dataclass(frozen=True)
class Curves(Sweep):
    """The first dial runs across, and the second, if any, has a curve for each value."""

    @cached_property
    def floors(self) -> Trials:
        """Each cell without privacy."""

        def floor(*index: int) -> Trial:
            trial: Trial = self.trials[index]
            return replace(trial, run=Run.baseline(trial.run.settings, trial.run.n, trial.run.draw))

        return trial_array(self.trials.shape, floor)

    def wanted(self, readings: Readings) -> list[Trial]:
        trials, cells = super().wanted(readings), self.trials[..., 0].size
        return [*trials[:cells], *self.floors[..., 0].flat, *trials[cells:], *self.floors.flat]

    def records(self, readings: Readings) -> list[Record]:
        read = [floor for trial, floor in zip(self.trials.flat, self.floors.flat, strict=True) if trial in readings]
        floors = measured(np.array(read, dtype=object), readings)
        return [row | {"floor": floor} for row, floor in zip(super().records(readings), floors, strict=True)]


@dataclass(frozen=True)
class HeatMap(Sweep):
    n: int  # the rows in the data set as it stands

    @property
    def given(self) -> int | None:
        """The axis of ε or n, if just one is: along it the best cell is simply the last."""
        axes = [axis for axis, dial in enumerate(self.dials) if dial.name in RESOURCES]
        return axes[0] if len(axes) == 1 else None

    @cached_property
    def automatic(self) -> dict[Cell, Trials]:
        """Runs that leave to the recipe what it can choose, by their place on the other axis. One is `here`."""
        left = {dial.name: "auto" for dial in self.dials if dial.name in AUTOMATIC}
        places = np.ndindex(tuple(1 if dial.name in left else len(dial.values) for dial in self.dials))
        found = {}
        for place in places if left else ():
            trial = self._cell_trial(self.values_at(*place) | left)
            seeds = range(self.runs if place == self.here else min(self.runs, _AUTOMATIC_RUNS))
            found[place] = np.array([_reseeded(trial, seed) for seed in seeds], dtype=object)
        return found

    @cached_property
    def here(self) -> Cell:
        """The place nearest to the present settings, with 0 on an axis that the recipe can choose."""
        present = vars(self.settings) | {"n": max(self.n, 1)}
        placed = (*RESOURCES, "kernel_order")
        return tuple(dial.nearest(present[dial.name]) if dial.name in placed else 0 for dial in self.dials)

    def wanted(self, readings: Readings) -> list[Trial]:
        trials, cells = super().wanted(readings), self.trials[..., 0].size
        return [*trials[:cells], *(trial for runs in self.automatic.values() for trial in runs), *trials[cells:]]

    def summary(self, readings: Readings, measure: str) -> Floats:
        """For each cell, the median error or agreement, or the share of runs that succeeded."""
        return summarised(self.trials, readings, measure)

    def automatic_summary(self, readings: Readings, measure: str) -> float:
        """What the recipe gets by itself at the present ε or n; NaN if it has no say on either axis."""
        return float(summarised(self.automatic[self.here], readings, measure)) if self.automatic else np.nan

    def advice(self, readings: Readings, measure: str) -> dict[str, Any]:
        """The best settings at the present ε or n, unless the recipe does about as well by itself."""
        best = self.best(readings, measure)
        if best is None:
            return {}
        tuned, own = self.summary(readings, measure)[best[1]], self.automatic_summary(readings, measure)
        values = {name: value for name, value in self.values_at(*best[1]).items() if name not in RESOURCES}
        if own <= _LUCK * tuned if measure == "error" else tuned <= _LUCK * own:
            return {name: "auto" for name in values if name in AUTOMATIC}
        return values

    def automatic_positions(self, readings: Readings) -> dict[Cell, tuple[float, ...]]:
        """Where the recipe's own choices fall, in cells."""
        positions = {}
        for place, trials in self.automatic.items():
            read = [readings[trial].chosen for trial in trials if trial in readings]
            if choices := [chosen for chosen in read if chosen.n_starts]:  # with no start, nothing was chosen
                positions[place] = tuple(
                    float(np.median([dial.position(getattr(chosen, dial.name)) for chosen in choices]))
                    if dial.name in AUTOMATIC
                    else float(index)
                    for dial, index in zip(self.dials, place, strict=True)
                )
        return positions

    def best(self, readings: Readings, measure: str) -> tuple[Cell, Cell] | None:
        """The best cell of all, and the best at the present ε or n. None until every cell has a run."""
        errors, values = self.summary(readings, "error"), self.summary(readings, measure)
        if np.isnan(errors).any():
            return None
        ranks = np.lexsort([errors.ravel()] if measure == "error" else [errors.ravel(), -values.ravel()])
        cells = [tuple(map(int, np.unravel_index(rank, self.shape))) for rank in ranks]
        axis = self.given
        return cells[0], next(cell for cell in cells if axis is None or cell[axis] == self.here[axis])


def summarised(trials: Trials, readings: Readings, measure: str) -> Floats:
    return (mean if measure == "succeeded" else quantile)(measured(trials, readings, measure))


def _reseeded(trial: Trial, seed: int) -> Trial:
    """Where the number of rows is swept, each run also has its own rows."""
    run = trial.run
    return Trial(trial.task, Run(run.settings, seed, run.n, 0 if run.n is None else seed), trial.against)
