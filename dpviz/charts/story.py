"""The beats in which a run is told: survey, starts, ascent, merging."""

from dataclasses import dataclass

import numpy as np

from dpviz.charts.scene import Beat
from dpviz.modes.result import DROPPED, Result
from dpviz.privacy.queries import Select

SURVEY = 1  # the beat after the bare rows
WALK = 2  # where a story has one
_MOST_DRAW_BEATS = 24


@dataclass(frozen=True)
class Story:
    beats: list[Beat]
    draws: range  # the beats in which starts appear
    steps: range

    @property
    def merge(self) -> int:
        return self.steps.stop

    @property
    def end(self) -> int:
        return len(self.beats) - 1

    def draw_beats(self, count: int) -> list[int]:
        """The beat for each of `count` things that appear one after another."""
        return [self.draws[index * len(self.draws) // count] for index in range(count)]


def story_of(result: Result, ending: str, *, with_walk: bool = False) -> Story:
    n_steps, n_starts = len(result.trajectories) - 1, len(result.fates)
    selections = [query for query in result.queries if isinstance(query, Select) and query.among is None]
    if selections:
        survey = "Every grid cell gets a chance to be a start: the more rows near it, the likelier."
        draws = _draw_captions(len(selections), selections[0].sliced)
    elif result.density is not None:
        survey = "Rows are counted in cells, and every count gets noise: the private picture of the data."
        draws = ["The peaks that stand out from the noise become the starts."]
    else:
        survey = "Noisy questions narrow down where the crowds are, in all the columns at once."
        draws = ["The starts are placed where the answers point."]
    steps = [
        f"Step {step} of {n_steps}: the rows pull each start uphill. Its halo is the noise in the move."
        for step in range(1, n_steps + 1)
    ]
    dropped = int(np.sum(result.fates == DROPPED))
    merging = "Starts that met are merged."
    if dropped:
        merging += f" {dropped} of {n_starts} found nothing that stands out, and drop away."
    opening = [
        Beat("The rows. The private run may ask about them only through noise.", 0.6),
        Beat(survey, 1.5),
        *[Beat("Climbing that noisy picture is free: it asks nothing more of the rows.", 2.6)] * with_walk,
    ]
    beats = [*opening, *_sharing(draws, 3.0), *_sharing(steps, 3.5), Beat(merging, 1.2), Beat(ending, 0.8)]
    first_step = len(opening) + len(draws)
    return Story(beats, range(len(opening), first_step), range(first_step, first_step + n_steps))


def _draw_captions(n_draws: int, sliced: bool) -> list[str]:
    n_beats = min(n_draws, _MOST_DRAW_BEATS)
    so_far = [-(-(beat + 1) * n_draws // n_beats) for beat in range(n_beats)]
    if sliced:
        return [f"Draw {drawn} of {n_draws}: every slice of x gets a start at random." for drawn in so_far]
    return [f"Start {drawn} of {n_draws} is drawn at random. Its disc is closed to later draws." for drawn in so_far]


def _sharing(captions: list[str], seconds: float) -> list[Beat]:
    return [Beat(caption, min(seconds / len(captions), 1.3)) for caption in captions]
