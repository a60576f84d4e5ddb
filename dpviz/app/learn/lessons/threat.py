"""Why modes are worth finding, and why finding them the ordinary way is unsafe."""

from math import dist

from dpviz.app.experiment import DataChoice, Experiment
from dpviz.app.learn.lesson import Lesson, Question
from dpviz.charts.lessons.hours import hours_figure
from dpviz.charts.lessons.maps import hills_figure, leak_figure
from dpviz.charts.slider import Slider
from dpviz.data.simulated_clinic import HOME_STEP, PATIENTS, VILLAGES
from dpviz.modes.settings import Settings
from dpviz.study.lessons import hours, leak

_KM = "{:g} km".format


def _places(km: int) -> list[float]:
    return [HOME_STEP * step for step in range(1, round(km / HOME_STEP) + 1)]


MODES = Lesson(
    "modes",
    "The average describes nobody. Modes do.",
    (
        f"An imaginary clinic wants to send a nurse to where its {PATIENTS:,} patients live. "
        "Take the average of their addresses, and the nurse ends up in the lake.",
        "What the clinic needs are the <dfn>modes</dfn>: the places where homes crowd together. "
        "Think of each crowd as a hill.",
        "<dfn>Mean shift</dfn> finds the hilltops. Drop a climber anywhere. It looks around, steps to the middle of "
        "the homes it sees, and looks again. Near homes count most, and how far it sees clearly is the "
        "<dfn>bandwidth</dfn>.",
    ),
    (
        Slider(
            "bandwidth",
            "Bandwidth",
            (0.6, 0.8, 1, 1.2, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 8),
            1,
            label=_KM,
            ends=("sees next door", "sees the whole map"),
        ),
    ),
    lambda values, _: hills_figure(values["bandwidth"]),
    Question(
        "If the climbers could see the whole map, where would they end up?",
        ("In the same four places", "All in Westby, the largest village", "All in the lake"),
        2,
        "Drag the bandwidth up to 6 km.",
        "They all meet in the lake. A climber who sees every home steps to the middle of them all, and that is the "
        "average again. Modes come from looking nearby.",
        {"bandwidth": 6},
    ),
    r"""
A climber at $x$ gives each home $x_i$ a weight that fades with distance, then moves to the weighted average.
The bandwidth is $h$.

$$
w_i = \exp\left(-\frac{\lVert x_i - x\rVert^2}{2h^2}\right), \qquad x \leftarrow \frac{\sum_i w_i\, x_i}{\sum_i w_i}
$$

The hill's height at $x$ is $\sum_i w_i$. When $h$ is huge, every weight is 1, and the step lands on the plain average.
""",
    lambda values: Experiment(DataChoice("lakeside"), settings=Settings(bandwidth=values["bandwidth"])),
)

HOURS = Lesson(
    "hours",
    "Real people are not average either.",
    (
        "The lake was made up. These numbers are not. In 1993, a survey asked 22,272 married women in the United "
        "States how many hours a week they worked for pay.",
        "The average answer was 26 hours. Mean shift tells another story: one crowd does no paid work, and another "
        "works full time.",
        "Modes are worth publishing. But they are made from facts about people, and that is where the trouble starts.",
    ),
    (Slider("hours", "Your pick for a typical week", range(61), 40, label="{:g} hours".format),),
    lambda values, _: hours_figure(values["hours"]),
    Question(
        "Out of 100 of these women, how many work the average week, give or take 2 hours?",
        ("About 4", "About 20", "About 50"),
        0,
        "Drag your pick to 26 hours.",
        "Only about 4 in 100. A plan made for the average woman would suit almost none of them. The two modes "
        "describe two women in three.",
        {"hours": 26},
    ),
    r"""
The average and the mode answer different questions. With $f(x)$ the share of people near $x$:

$$
\text{average} = \frac{1}{n}\sum_i x_i, \qquad \text{a mode is any } x \text{ at which } f(x) \text{ has a peak}
$$

The data are from Olson (1998), *Journal of Applied Econometrics* 13(5), by way of the R package Ecdat.
""",
    lambda _: Experiment(DataChoice("work-hours"), settings=hours.SETTINGS),
)

LEAK = Lesson(
    "leak",
    "Ordinary mean shift gives a person away.",
    (
        "The clinic publishes its modes and the height of each hill. No names and no addresses: surely that is safe?",
        "Meet Ada, a new patient who has told nobody. She lives far from everyone, so her home is a tiny hill "
        "of its own, and it goes on the published list.",
        "Now meet an <dfn>attacker</dfn>, who wants to find her. We assume the worst: the attacker already knows "
        "where all the other patients live, perhaps from a stolen list.",
    ),
    (
        Slider("east", "Ada’s home, east", _places(20), 0.5, label=_KM),
        Slider("north", "Ada’s home, north", _places(10), 9.5, label=_KM),
    ),
    lambda values, _: leak_figure(values["east"], values["north"]),
    Question(
        "Ada moves into Westby, among hundreds of other patients. What can the attacker learn now?",
        ("Nothing: the crowd hides her", "Her village, but no more", "Her exact address"),
        2,
        "Click inside Westby on the map.",
        "The attacker still gets her exact address. She nudges Westby’s mode a little, and only one home could "
        "have caused just that nudge. A crowd is no protection when the answer is exact.",
        {"east": 5.0, "north": 5.0},
        is_tried=lambda values: dist((values["east"], values["north"]), VILLAGES.centres[0]) < 2,
    ),
    r"""
Each home pulls a climber at $m$ by $w_i\,(x_i - m)$, and at a mode the pulls cancel.
So Ada's pull is the opposite of everyone else's, and her weight is
the part of the published height $H$ that the others do not explain. Her home $a$ follows:

$$
a = m - \frac{\sum_{i \ne \text{Ada}} w_i\,(x_i - m)}{H - \sum_{i \ne \text{Ada}} w_i}
$$

The ring on the map is this formula, applied to the published numbers at full precision. It is never told where Ada
lives. Rounding the numbers would blur the ring, but would promise nothing.
""",
    lambda values: Experiment(
        DataChoice("lakeside-ada").with_parameters(**values), settings=Settings(bandwidth=leak.BANDWIDTH)
    ),
    on_click=lambda east, north: {"east": east, "north": north},
)
