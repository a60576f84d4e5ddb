"""Why a run went wrong, in plain words, and which control helps."""

from dataclasses import dataclass

import numpy as np

from dpviz.modes.settings import Settings
from dpviz.study.outcome import Outcome
from dpviz.study.scores import Score

_FEW_ROWS = 30
_TOLERATED_SLICES = 0.1  # a branch's very ends seldom match, so regression is not asked to be exact


@dataclass(frozen=True)
class Diagnosis:
    cause: str
    remedy: str
    control: str  # a field of Settings, or "data"


def succeeded(score: Score, task: str) -> bool:
    if task != "regression":
        return score.exact
    return max(score.missed, score.spurious) <= _TOLERATED_SLICES * len(score.was_found)


def diagnose(outcome: Outcome) -> Diagnosis | None:
    """None when the run found what there was to find."""
    if outcome.lab.n_inside < _FEW_ROWS:
        return Diagnosis("So few rows lie within the bounds that no group stands out.", "Bring more rows.", "data")
    if succeeded(outcome.score, outcome.task):
        return None
    return _too_few_chances(outcome) or _smoothing(outcome) or _noise(outcome)


def _too_few_chances(outcome: Outcome) -> Diagnosis | None:
    settings, wanted = outcome.settings, len(outcome.score.was_found)
    if outcome.task == "regression":
        return None
    if settings.n_modes not in (None, wanted):
        return Diagnosis(f"The number of modes is set to {settings.n_modes}.", "Set it to auto.", "n_modes")
    if outcome.score.missed and settings.n_starts != "auto" and settings.n_starts < 2 * wanted:
        return Diagnosis("There are too few starts to reach every hill.", "Add starts, under More.", "n_starts")
    if settings.recipe == "paper" and settings.steps != "auto" and settings.steps < 4:
        return Diagnosis("The starts ran out of steps before the top.", "Add steps, under More.", "steps")
    return None


def _smoothing(outcome: Outcome) -> Diagnosis | None:
    """Faults that the baseline shares are not privacy's."""
    shared = outcome.baseline_against_truth
    if shared is None or succeeded(shared, outcome.task):
        return None
    if shared.spurious > shared.missed:
        if outcome.score.missed > outcome.score.spurious:
            return None
        cause = "Chance clumps of rows pass for modes, even without privacy."
        return Diagnosis(cause, "Widen the bandwidth.", "bandwidth")
    if _is_narrow(outcome):
        return Diagnosis("Even without privacy, too few rows are in reach.", "Widen the bandwidth.", "bandwidth")
    cause = "Smoothing melts neighbouring hills into one, even without privacy."
    return Diagnosis(cause, "Narrow the bandwidth.", "bandwidth")


def _noise(outcome: Outcome) -> Diagnosis:
    settings, score = outcome.settings, outcome.score
    if settings.clip != "auto" and settings.clip > 1 and outcome.clipped_share == 0:
        return Diagnosis("Noise is sized for a pull far longer than any row's.", "Lower the clip bound.", "clip")
    if settings.clip != "auto" and settings.clip < 0.1 and (outcome.clipped_share or 0) > 0.5:
        return Diagnosis("Most rows' pull is cut to almost nothing.", "Raise the clip bound.", "clip")
    if settings.kernel_order > 2:
        return Diagnosis("A high kernel order magnifies the noise.", "Lower the kernel order.", "kernel_order")
    if _is_narrow(outcome):
        cause = "Each start has too few rows in reach to outweigh the noise."
        return Diagnosis(cause, "Widen the bandwidth.", "bandwidth")
    remedy = "Raise ε, or bring more rows."
    if score.spurious > score.missed:
        return Diagnosis("Noise leaves a start on a bump or slope that is no real peak.", remedy, "epsilon")
    if score.matched:
        return Diagnosis("The smaller groups are lost in the noise.", remedy, "epsilon")
    return Diagnosis("The noise drowns every group.", remedy, "epsilon")


def _is_narrow(outcome: Outcome) -> bool:
    """Whether the user's bandwidth is well under what the baseline would choose for itself."""
    if outcome.settings.bandwidth == "auto":
        return False
    natural = outcome.lab.baseline(outcome.task, Settings(recipe=outcome.settings.recipe)).chosen.bandwidth
    return bool(np.mean(outcome.private.chosen.bandwidth / natural) < 0.6)
