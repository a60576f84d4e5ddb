"""What a lesson is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from dpviz.app.experiment import Experiment
from dpviz.charts.lessons.figure import Figure
from dpviz.charts.slider import Slider

Values = Mapping[str, float]  # by the name of each slider


@dataclass(frozen=True)
class Question:
    """The learner predicts, then tries; the explanation comes only after both."""

    ask: str
    options: tuple[str, ...]
    right: int
    instruction: str  # how to try it
    explanation: str
    trial: Values = field(default_factory=dict)  # where "Do it for me" puts the sliders
    is_tried: Callable[[Values], bool] | None = None  # without it: the sliders are at `trial`, or past it
    do_it: Callable[[Values], None] | None = None  # for a trial that is more than moving sliders


@dataclass(frozen=True)
class Lesson:
    slug: str
    claim: str
    text: tuple[str, ...]  # paragraphs of HTML
    sliders: tuple[Slider, ...]
    figure: Callable[[Values, float], Figure]  # may spend about that many seconds on runs that it still lacks
    question: Question
    formula: str  # Markdown
    experiment: Callable[[Values], Experiment]  # the same data and settings, for Explore
    on_click: Callable[[float, float], Values] | None = None  # turns a click on the figure into slider values
    buttons: Callable[[Values], None] | None = None  # drawn under the figure

    @property
    def start(self) -> dict[str, float]:
        return {slider.name: float(slider.value) for slider in self.sliders}

    def snapped(self, values: Values) -> dict[str, float]:
        """Each value at its slider's nearest stop, so that no link or click asks for a run that the lesson lacks."""
        return {slider.name: _nearest(slider.stops, values[slider.name]) for slider in self.sliders}

    def is_tried(self, values: Values) -> bool:
        question, start = self.question, self.start
        if question.is_tried:
            return question.is_tried(values)
        return all((values[name] - goal) * (goal - start[name]) >= 0 for name, goal in question.trial.items())


def _nearest(stops: Sequence[float], value: float) -> float:
    within = min(max(value, stops[0]), stops[-1])  # from very far off, all stops are equally near in floats
    return min(stops, key=lambda stop: abs(stop - within))
