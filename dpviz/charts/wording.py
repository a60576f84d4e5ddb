"""An outcome in plain words. The text is raw: it holds column names, so escape it where it is shown."""

import numpy as np

from dpviz.data.dataset import Dataset
from dpviz.data.dates import date_text
from dpviz.modes.regression.result import BranchResult
from dpviz.privacy.budget import best_guess_chance
from dpviz.study.outcome import Outcome
from dpviz.study.scores import Score


def short_number(value: float, digits: int = 2) -> str:
    """Rounded to `digits` significant ones, and written out unless that would be long."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.0f}" if 1000 <= abs(rounded) < 1e9 else f"{rounded:g}"


def position_text(value: float, dataset: Dataset, column: int) -> str:
    """A place in one column, to about a thousandth of its range."""
    if dataset.columns[column] in dataset.date_columns:
        return date_text(value, with_time=False)
    decimals = 3 - int(np.floor(np.log10(dataset.high[column] - dataset.low[column])))
    rounded = round(value, decimals) + 0.0  # adding zero drops the sign of −0
    return (f"{rounded:,.{max(decimals, 0)}f}" if -9 < decimals < 9 else f"{rounded:.4g}").replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}" + ("" if count == 1 else "es" if noun.endswith("ch") else "s")


def headline(outcome: Outcome) -> str:
    """What the private run found, of the truth where that is known and else of what the baseline found."""
    score, known = outcome.score, outcome.against_truth is not None
    wanted = len(score.was_found)
    if isinstance(outcome.private, BranchResult):
        found = f"Found {counted(len(outcome.private.branches), 'branch')}"
        covered = f"{score.matched / max(wanted, 1):.0%}"
        if not score.matched or covered == "100%":
            return f"{found}."
        return f"{found}, covering {covered} of {'the true ones' if known else 'the baseline’s'}."
    noun = "cluster" if outcome.task == "clusters" else "mode"
    if not wanted:
        found = f"Found {counted(score.spurious, noun)}"
        reference = "there are none" if known else "the baseline found none"
        return f"{found}, {'but' if score.spurious else 'and'} {reference}."
    if wanted == 1:
        found = f"{'Found' if score.matched else 'Missed'} the one {noun}"
    else:
        part = f"{score.matched or 'none'} of {'' if known else 'the baseline’s '}{wanted}"
        share = part if score.missed else "both" if wanted == 2 else f"all {wanted}"
        found = f"Found {share} {noun}s"
    return found + (f", and {score.spurious} spurious." if score.spurious else ".")


def distance_text(score: Score, dataset: Dataset) -> str:
    """How far off the matched modes are, in the data's units."""
    errors, widths = score.column_errors, dataset.high - dataset.low
    names = dataset.columns[-len(errors) :]  # branches are off in y alone
    if dataset.origin == "simulated":  # its columns share one nameless unit
        return short_number(float(np.linalg.norm(errors)))
    if len(errors) > 2:
        return f"{short_number(100 * float(np.sqrt(np.mean((errors / widths) ** 2))))}% of each range"
    units = [f"days in {name}" if name in dataset.date_columns else f"in {name}" for name in names]
    return " and ".join(f"{short_number(error)} {unit}" for error, unit in zip(errors, units, strict=True))


def odds_text(epsilon: float, delta: float) -> str:
    """The most often that a guess between two equally likely data sets can be right."""
    chance = best_guess_chance(epsilon, delta)
    for tries in (100, 1000, 10_000, 100_000):
        if chance * tries <= tries - 1:
            return f"{chance * tries:,.0f} times in {tries:,}"
    return "every time"


def one_sentence(outcome: Outcome) -> str:
    """For an audience: what was found, how far off, and the odds."""
    found, score, settings = headline(outcome).removesuffix("."), outcome.score, outcome.settings
    if score.matched:
        found += f", off by {distance_text(score, outcome.lab.dataset)}"
    odds = odds_text(settings.epsilon, settings.delta)
    return f"{found}; a guess at whether any one person is in the data is right at best {odds}."
