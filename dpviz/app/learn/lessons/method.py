"""The two parts of mean shift that touch people's data, and how each is made private."""

from dpviz.app.experiment import DataChoice, Experiment
from dpviz.app.learn.lesson import Lesson, Question
from dpviz.charts.lessons.maps import lottery_figure
from dpviz.charts.lessons.steps import clipping_figure
from dpviz.charts.slider import Slider, epsilon_slider
from dpviz.study.lessons import clipping, lottery

CLIPPING = Lesson(
    "clipping",
    "Clipping limits one person’s pull. Noise hides it.",
    (
        "How much noise is enough? Look inside one step. Every patient nearby <dfn>pulls</dfn> the climber toward "
        "their home, and the climber follows the total.",
        "First, any pull longer than a set limit is cut short. That is <dfn>clipping</dfn>, and the limit is the "
        "<dfn>clip bound</dfn>. Now nobody can move the total by more than that.",
        "Then noise is added to the total, sized to cover one pull of that length.",
    ),
    (
        Slider(
            "clip",
            "Clip bound",
            [twentieths / 20 for twentieths in range(1, 15)],
            0.4,
            ends=("cuts everyone", "cuts nobody"),
        ),
        epsilon_slider(6, (2, 3, 4, 6, 8, 12, 16)),
    ),
    lambda values, _: clipping_figure(values["clip"], values["epsilon"]),
    Question(
        "Halve the clip bound and leave ε alone. How much noise is needed now?",
        ("Half as much", "The same", "Twice as much"),
        0,
        "Drag the clip bound down to 0.2.",
        "Half the pull needs half the noise, and Ada is just as well hidden. It is not free: most of the other "
        "pulls are cut too, so the climber has less to follow.",
        {"clip": 0.2},
    ),
    r"""
Patient $i$ pulls with $g_i = w_i\,(x_i - x)/h$. With clip bound $C$, the climber is told only

$$
\sum_i g_i \cdot \min\left(1, \frac{C}{\lVert g_i \rVert}\right) + \text{noise}, \qquad
\text{noise} \sim \mathcal N\left(0,\ \frac{C^2}{2\rho}\, I\right)
$$

$C$ is called the *sensitivity*: the most that one person can change the sum. $\rho$ is the step's budget, which
follows from $\varepsilon$ and $\delta$. Here one step gets all of it. The right-hand picture is centred on the exact
total without Ada.
""",
    lambda values: Experiment(DataChoice("lakeside-ada"), settings=clipping.settings_at(**values)),
)

STARTS = Lesson(
    "starts",
    "Starting points leak too, so they are drawn by lottery.",
    (
        "Climbers usually start at people’s homes. That would show an address before the first step.",
        "So we cut the map into squares and hold a lottery. Squares with more homes nearby get more tickets, but "
        "every square has some, and one person hardly changes the chances. This is the "
        "<dfn>exponential mechanism</dfn>.",
        "After each draw, the ground around the winner is closed to later draws. That is <dfn>suppression</dfn>.",
    ),
    (
        Slider(
            "radius",
            "Suppression radius",
            (0, 0.5, 1, 1.5, 2, 2.5, 3),
            3,
            label="{:g} km".format,
            ends=("off", "closes a whole village"),
        ),
        epsilon_slider(0.3, (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2)),
    ),
    lambda values, _: lottery_figure(values["radius"], values["epsilon"]),
    Question(
        f"Turn suppression off. Where will the {lottery.STARTS} starts land?",
        ("Evenly over the map", "One or two in each village", "Nearly all in the largest village"),
        2,
        "Drag the suppression radius down to 0.",
        "Westby has the most tickets, so it wins again and again, and other hills go unclimbed. Now lower ε "
        "too: the tickets even out, until the draw is nearly blind.",
        {"radius": 0},
    ),
    r"""
A square $s$ scores $u(s) = \sum_i w_i$, the height of the hill there. One person changes each score by at most 1.
A draw that costs $\varepsilon_0$ picks among the squares that are still open:

$$
\Pr[s] \propto e^{\varepsilon_0\, u(s)}
$$

Suppression is free, because it uses only the earlier winners. This is how the published method, DP-GRAMS,
starts: in Explore it is the *Paper* recipe. The default recipe
instead counts the people in each square, adds noise to every count, and starts at the peaks.
""",
    lambda values: Experiment(DataChoice("lakeside"), settings=lottery.settings_at(**values)),
)
