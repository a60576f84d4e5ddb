"""What privacy costs, and who pays."""

from dpviz.app.experiment import DataChoice, Experiment
from dpviz.app.learn.lesson import Lesson, Question, Values
from dpviz.charts.lessons.figure import Figure
from dpviz.charts.lessons.maps import vanishing_figure
from dpviz.charts.lessons.smoothing import smoothing_figure
from dpviz.charts.slider import Slider, epsilon_slider
from dpviz.charts.wording import odds_text
from dpviz.data.simulated_clinic import PATIENTS
from dpviz.kernels import KERNEL_ORDERS
from dpviz.modes.settings import Settings
from dpviz.study.lessons import smoothing

_EPSILONS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 2, 4)
_SIZES = (PATIENTS, 4000, 6000, 10_000, 15_000, 20_000, 40_000)


def _bandwidth_slider(value: float) -> Slider:
    stops = (0.5, 1, 1.5, 2, 3, 4, 5, 6, 8, 10)
    return Slider("bandwidth", "Bandwidth", stops, value, label="{:g} min".format, ends=("sharp", "smooth"))


def _smoothing(values: Values, seconds: float) -> Figure:
    return smoothing_figure(values["bandwidth"], int(values.get("order", 2)), seconds)


def _waits(values: Values) -> Experiment:
    settings = smoothing.settings_at(values["bandwidth"], int(values.get("order", 2)))
    return Experiment(DataChoice("waits"), settings=settings)


def _vanishing(values: Values, seconds: float) -> Figure:
    return vanishing_figure(values["epsilon"], int(values.get("patients", PATIENTS)), seconds)


def _town(values: Values) -> Experiment:
    data = DataChoice("lakeside").with_parameters(n=values.get("patients", PATIENTS))
    return Experiment(data, settings=Settings(values["epsilon"]))


BANDWIDTH = Lesson(
    "bandwidth",
    "The bandwidth trades one kind of error for another.",
    (
        "A new question for the clinic: what is the most common wait? The truth is 20 minutes, but the hill is "
        "lopsided, because some people wait far longer.",
        "With a narrow bandwidth, a climber sees few patients, and the noise drowns out their pull. The answers "
        "scatter. A wider one sees more, and smooths the hill.",
        "There is a second way to be wrong: missing on the same side every time. That is called <dfn>bias</dfn>.",
    ),
    (_bandwidth_slider(1),),
    _smoothing,
    Question(
        "Widen the bandwidth to 10 minutes. What will the answers do?",
        ("Agree, on the truth", "Agree, on a wrong value", "Scatter even more"),
        1,
        "Drag the bandwidth up to 10.",
        "They agree, and they are all too long. Smoothing mixes in the long waits, which drags the top to the "
        "right. Steady is not the same as correct. The best bandwidth lies in between.",
        {"bandwidth": 10},
    ),
    r"""
For $n$ people in one column, with a small bandwidth $h$, the error in a mode has three parts. Up to constants:

$$
\underbrace{h^2}_{\text{bias}} \;+\; \underbrace{\frac{1}{\sqrt{n h^3}}}_{\text{who is in the sample}} \;+\;
\underbrace{\frac{1}{n\,\varepsilon\,h^2}}_{\text{privacy noise}}
$$

Only the first grows with $h$. Every run here uses the same 20,000 patients, so the scatter is privacy noise alone.
""",
    _waits,
)

ORDER = Lesson(
    "order",
    "A higher kernel order cuts the bias, and lets in more noise.",
    (
        "The rule for how much each patient counts is called the <dfn>kernel</dfn>. So far it has been simple: near "
        "ones count most, and far ones fade to nothing. That kernel has <dfn>order</dfn> 2.",
        "A kernel of higher order makes patients a little way off count <em>against</em> a spot. It works like "
        "sharpening a blurred photograph.",
    ),
    (Slider("order", "Kernel order", KERNEL_ORDERS, 2, ends=("plain", "sharpened")), _bandwidth_slider(4)),
    _smoothing,
    Question(
        "Raise the order to 8. What will the answers do?",
        ("Move toward the truth, and tighten", "Move toward the truth, and scatter", "Stay where they are"),
        1,
        "Drag the kernel order up to 8.",
        "The smoothed hill fits the data again, so the bias shrinks. But sharpening brings out the grain too, and "
        "the answers scatter more. It pays when there are many people.",
        {"order": 8},
    ),
    r"""
With $u$ the distance in bandwidths, the kernels of order 2 and 4 in one column are, up to a constant,

$$
K_2(u) = e^{-u^2/2}, \qquad K_4(u) = \frac{3 - u^2}{2}\, e^{-u^2/2}
$$

$K_4$ is negative beyond $\sqrt 3$ bandwidths. A kernel of order $p$ has a bias that shrinks as $h^p$ on a smooth hill.
It is also steeper, so one person can pull harder, and more noise is needed to hide them.
""",
    _waits,
)

SMALL_GROUPS = Lesson(
    "small-groups",
    "Small groups vanish first.",
    (
        "Back to the map. Three patients in every hundred live in the hamlet, far from everyone else. "
        "They need the nurse as much as anybody.",
        "Noise raises small false hills all over the map. So the method reports a hill only if it is too tall for "
        "noise to explain.",
        "The noise is the same size everywhere. The hills are not.",
    ),
    (epsilon_slider(2, _EPSILONS),),
    _vanishing,
    Question(
        "Make the promise much stronger, with ε = 0.1. What happens?",
        ("Every place is found less often", "The hamlet goes; the villages stay", "Everything is still found"),
        1,
        "Drag ε down to 0.1.",
        "The villages stay and the hamlet vanishes, and with it the nurse’s visit. What hides one person also "
        "hides a few. Choosing ε is partly choosing who gets counted.",
        {"epsilon": 0.1},
    ),
    r"""
A count that is private at $\varepsilon$ carries noise of about $1/\varepsilon$ people.
A group of $m$ people shows only if

$$
m \gtrsim \frac{c}{\varepsilon}
$$

where $c$ is some tens: it grows with the number of places that are searched. No private method escapes this. Adding
$m$ people can change the chance of any answer by a factor of at most $e^{m\varepsilon}$.
""",
    _town,
)

MORE_DATA = Lesson(
    "more-data",
    "More data buys privacy.",
    (
        "Must the clinic choose between a strong promise and the hamlet? Not if it can hear from more people.",
        "The noise has one job: to hide one person. How much that takes depends on ε, and not on how many others "
        "there are.",
        f"We start at ε = 0.1, where the best guess about Ada is right about {odds_text(0.1, 0)}. "
        "However many patients there are, three in every hundred live in the hamlet.",
    ),
    (Slider("patients", "Patients", _SIZES, PATIENTS, label="{:,.0f}".format), epsilon_slider(0.1, _EPSILONS)),
    _vanishing,
    Question(
        "With 20 times as many patients and the same ε, what happens?",
        ("The hamlet stays hidden", "It returns, but Ada is less safe", "It returns, and Ada is just as safe"),
        2,
        "Drag the patients up to 40,000.",
        "The hills grow and the noise does not, so the hamlet is back, under the very same promise. That is the "
        "whole idea: learn about crowds, and next to nothing about any one person.",
        {"patients": 40_000},
    ),
    r"""
A group that is a share $p$ of $n$ people stands out from the noise when

$$
p \cdot n\,\varepsilon \gtrsim c
$$

with the same $c$ as before. Only the product $n\,\varepsilon$ matters: 40,000 people at $\varepsilon = 0.1$ show about
as much as 2,000 at $\varepsilon = 2$.
""",
    _town,
)
