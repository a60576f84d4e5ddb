"""Which villages a private run finds, as ε and the number of patients change."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from dpviz.arrays import Flags, Floats, Ints
from dpviz.modes.result import ModeResult
from dpviz.modes.settings import Settings
from dpviz.study.lessons.runs import Runs
from dpviz.study.lessons.town import town
from dpviz.study.outcome import score_against_truth

RUNS = 20


@dataclass(frozen=True, eq=False)
class Search:
    modes: Floats
    was_found: Flags  # for each village


@cache
def searches(epsilon: float, patients: int) -> Runs[Search]:
    def search(seed: int) -> Search:
        lab = town(patients)
        result = lab.private("modes", Settings(epsilon), seed)
        score = score_against_truth(result, lab.dataset)
        assert isinstance(result, ModeResult)
        assert score is not None
        return Search(result.modes, score.was_found)

    return Runs(search, RUNS)


def times_found(made: list[Search]) -> Ints:
    return np.asarray(np.sum([search.was_found for search in made], axis=0))


def village_sizes(patients: int) -> Ints:
    villages = town(patients).dataset.true_classes
    assert villages is not None
    return np.bincount(villages)
