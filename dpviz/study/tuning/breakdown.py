"""Where the error comes from. Each part is the distance between two runs that differ in one thing:

truth -bias- the baseline on a population -sampling- on a sample -clipping- the same, clipped -noise- the private run
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dpviz import limits
from dpviz.arrays import Floats
from dpviz.modes.settings import Settings, Task
from dpviz.study.tuning.dials import Dial, as_bandwidth, dial_for, plain_bandwidth
from dpviz.study.tuning.tables import Record, Trials, mean, measured, quantile, trial_array
from dpviz.study.tuning.trials import Bench, Readings, Run, Trial

_POPULATION_VALUES = 1_000_000
_POPULATION_DRAWS = (2**32, 2**32 + 1)  # beyond those of any sample


@dataclass(frozen=True)
class Breakdown:
    task: Task
    settings: Settings  # with the bandwidth and the clip bound fixed, so that all runs of a chain share them
    dial: Dial
    runs: int
    n: int
    population: int | None  # the number of rows that stands for infinitely many; None without a known truth

    @classmethod
    def of(cls, bench: Bench, task: Task, settings: Settings, against: str, runs: int) -> "Breakdown":
        held, source = settings, bench.source
        if held.bandwidth == "auto" and against != "bandwidth":
            held = replace(held, bandwidth=as_bandwidth(plain_bandwidth(bench, task, held)))
        if held.clip == "auto":
            held = replace(held, clip=float(f"{bench.result(task, Run(held, 0)).chosen.clip:.2g}"))
        many = max(_POPULATION_VALUES // len(source.dataset.columns), 4 * source.n)
        population = min(many, limits.SIMULATED_ROWS_RANGE[1]) if source.has_truth else None
        return cls(task, held, dial_for(against, bench, task, settings), runs, source.n, population)

    @cached_property
    def trials(self) -> dict[str, Trials]:
        chains = {index: self._chain(*index) for index in np.ndindex(len(self.dial.values), self.runs)}
        shape = len(self.dial.values), self.runs
        return {part: trial_array(shape, lambda *index, p=part: chains[index][p]) for part in chains[0, 0]}

    def wanted(self, readings: Readings) -> list[Trial]:
        # The parts of one chain come together, so that one worker has the runs that they share.
        on_populations = [self.trials[part] for part in ("bias", "residue") if part in self.trials]
        on_samples = np.stack([t for part, t in self.trials.items() if part not in ("bias", "residue")], axis=-1)
        biases = [trial for trials in on_populations for trial in trials[:, :2].T.flat]
        return [*self.trials["total"][:, 0], *on_samples[:, 0].flat, *biases, *on_samples.swapaxes(0, 1).flat]

    def parts(self, readings: Readings) -> dict[str, Floats]:
        """The median of each part at each value. They do not add up exactly: errors are arrows, and can cancel."""
        errors = {part: measured(trials, readings) for part, trials in self.trials.items()}
        parts = {part: quantile(values) for part, values in errors.items() if part != "residue"}
        if self.population:
            # A population is only a large sample: what two of them disagree by is no evidence of bias.
            parts["bias"] = np.sqrt(np.maximum(mean(errors["bias"] ** 2) - mean(errors["residue"] ** 2), 0))
        return parts

    def records(self, readings: Readings) -> list[Record]:
        parts = self.parts(readings)
        return [
            {self.dial.name: value} | {part: errors[i] for part, errors in parts.items()}
            for i, value in enumerate(self.dial.values)
        ]

    def _chain(self, stop: int, seed: int) -> dict[str, Trial]:
        name, value = self.dial.name, self.dial.values[stop]
        settings = self.settings if name == "n" else replace(self.settings, **{name: value})
        n = value if name == "n" else self.n if self.population else None
        draw = 0 if n is None else seed
        private, baseline = Run(settings, seed, n, draw), Run.baseline(settings, n, draw)
        clipped = replace(baseline, settings=replace(baseline.settings, clip=settings.clip))
        links: dict[str, tuple[Run, Run | None]] = {
            "total": (private, None if self.population else baseline),
            "noise": (private, clipped),
            "clipping": (clipped, baseline),
        }
        if self.population:
            ideals = [Run.baseline(settings, self.population, draw) for draw in _POPULATION_DRAWS]
            links |= {
                "sampling": (baseline, ideals[0]),
                "bias": (ideals[seed % 2], None),
                "residue": (ideals[1], ideals[0]),
            }
        return {part: Trial(self.task, *link) for part, link in links.items()}
