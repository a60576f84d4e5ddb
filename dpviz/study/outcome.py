"""One private run beside its baseline, with the errors of both."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from dpviz.arrays import Floats, Ints
from dpviz.data.dataset import Dataset
from dpviz.modes.clustering import ClusterResult
from dpviz.modes.regression.result import BranchResult
from dpviz.modes.result import ModeResult, Result
from dpviz.modes.settings import Settings, Task
from dpviz.privacy.utilities import cell_centres
from dpviz.study.lab import Lab
from dpviz.study.replay import clipped_share
from dpviz.study.scores import Score, agreement, score_modes, score_slices

_SCORED_SLICES = 40


def score_against(result: Result, reference: Result) -> Score:
    """For two results of one task on one data set. Branches are compared in y, at evenly spaced x."""
    if isinstance(reference, BranchResult):
        return _score_branches(result, reference.modes_along)
    assert isinstance(result, ModeResult)
    assert isinstance(reference, ModeResult)
    return score_modes(result.modes, reference.modes, result.box.widths)


def score_against_truth(result: Result, dataset: Dataset) -> Score | None:
    """None where the truth is not known."""
    if isinstance(result, ModeResult):
        return None if dataset.true_modes is None else score_modes(result.modes, dataset.true_modes, result.box.widths)
    truth = dataset.true_branches
    return truth and _score_branches(result, lambda along: [truth(float(x)) for x in along])


def _score_branches(result: Result, reference: Callable[[Floats], list[Floats]]) -> Score:
    assert isinstance(result, BranchResult)
    along = result.box.low[0] + cell_centres(_SCORED_SLICES) * result.box.widths[0]
    return score_slices(result.modes_along(along), reference(along), result.box.widths[1])


@dataclass(frozen=True, eq=False)
class Outcome:
    lab: Lab
    task: Task
    settings: Settings
    seed: int
    private: Result
    baseline: Result

    @classmethod
    def of(cls, lab: Lab, task: Task, settings: Settings, seed: int) -> "Outcome":
        return cls(lab, task, settings, seed, lab.private(task, settings, seed), lab.baseline(task, settings))

    @cached_property
    def against_baseline(self) -> Score:
        return score_against(self.private, self.baseline)

    @cached_property
    def against_truth(self) -> Score | None:
        return score_against_truth(self.private, self.lab.dataset)

    @cached_property
    def baseline_against_truth(self) -> Score | None:
        return score_against_truth(self.baseline, self.lab.dataset)

    @property
    def score(self) -> Score:
        """Against the truth where it is known, else against the baseline."""
        return self.against_truth or self.against_baseline

    @cached_property
    def clipped_share(self) -> float | None:
        return clipped_share(self.lab, self.private)

    @cached_property
    def labels(self) -> tuple[Ints, Ints]:
        """For clusters: the private and the baseline's label of each row in the lab's sample."""
        assert isinstance(self.private, ClusterResult)
        assert isinstance(self.baseline, ClusterResult)
        return self.private.labels(self.lab.sample), self.baseline.labels(self.lab.sample)

    @property
    def agreement_with_baseline(self) -> float:
        return agreement(*self.labels)

    @property
    def agreement_with_classes(self) -> float | None:
        classes = self.lab.dataset.true_classes
        return None if classes is None else agreement(self.labels[0], classes[self.lab.sample_indices])
