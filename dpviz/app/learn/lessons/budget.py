"""Why ε is called a budget."""

from dpviz.app.experiment import DataChoice, Experiment
from dpviz.app.learn.lesson import Lesson, Question
from dpviz.charts.lessons.guessing import MOST_RELEASES, REPEATED_EPSILON, repeats_figure
from dpviz.charts.lessons.steps import budget_figure, sharing_figure
from dpviz.charts.slider import Slider
from dpviz.study.lessons import guessing, spending

STEPS = Lesson(
    "steps",
    "The budget adds up: more steps, more noise in each.",
    (
        "Every step asks the data a question, and every answer gives a little away. Those little leaks add up. "
        "That is why ε is called a budget.",
        "Here the clinic has ε = 1 for one whole run. Each question is paid for with a slice of it, and a thinner "
        "slice buys a noisier answer.",
        "The last steps get the widest slices, because they decide where the climber ends.",
    ),
    (Slider("steps", "Steps", (2, 3, 4, 6, 8, 12, 16, 24, 32), 4, ends=("a few clear ones", "many noisy ones")),),
    lambda values, _: budget_figure(int(values["steps"])),
    Question(
        "Take 16 steps instead of 4, on the same budget. How noisy is each step?",
        ("A quarter as noisy", "As noisy as before", "Four times as noisy"),
        2,
        "Drag the steps up to 16.",
        "Each step gets a quarter of the budget that it had, and so four times the noise. An ordinary method can "
        "take as many steps as it likes. A private one must make a few steps count.",
        {"steps": 16},
    ),
    r"""
Questions that cost $\varepsilon_1, \dots, \varepsilon_T$ are together private at their sum. This is *composition*.
With Laplace noise and clip bound $C$, the noise in step $t$ has standard deviation $\sigma_t$:

$$
\varepsilon = \varepsilon_1 + \dots + \varepsilon_T, \qquad \sigma_t = \frac{\sqrt 2\, C}{\varepsilon_t}
$$

The bars show $\sigma_t / C$, which grows in proportion to $T$. If a tiny $\delta$ is allowed, Gaussian noise can be
used, which grows only as $\sqrt T$. dpviz does that when it helps.
""",
    lambda values: Experiment(DataChoice("lakeside"), settings=spending.step_settings(int(values["steps"]))),
)

SHARING = Lesson(
    "sharing",
    "Climbers on one hill can share their noise, and the bill.",
    (
        "More climbers mean more questions, since Ada pulls on every climber near her. If each gets separate "
        "noise, each must make do with a part of the budget.",
        "But climbers who stand close together are asking almost the same question. Give them almost the same "
        "noise, and the second answer tells an attacker little that is new.",
        "This is <dfn>correlated noise</dfn>: the closer two climbers are, the more of it they share.",
    ),
    (Slider("climbers", "Climbers", (1, 2, 4, 8, 16, 32), 2),),
    lambda values, seconds: sharing_figure(int(values["climbers"]), seconds),
    Question(
        "With shared noise, how far off will each of 32 climbers be, compared with each of 2?",
        ("About as far", "Four times as far", "Sixteen times as far"),
        0,
        "Drag the climbers up to 32.",
        "About as far. On the right they bunch up, wobble as one and pay as one. On the left, every extra climber "
        "makes the others noisier.",
        {"climbers": 32},
    ),
    r"""
Stack one person's pulls on all $k$ climbers into $G_i$, and let $\Sigma$ say how close each pair of climbers is:

$$
\Sigma_{ab} = \exp\left(-\frac{\lVert x_a - x_b\rVert^2}{2h^2}\right), \qquad
\text{answer} = \Sigma^{1/2}\left(\sum_i \operatorname{clip}_C\left(\Sigma^{-1/2} G_i\right) + \text{noise}\right)
$$

Privacy comes from the clipping and the noise inside the brackets, whatever $\Sigma$ is. Separate noise is the case
$\Sigma = I$, in which each climber's error grows as $\sqrt k$.
""",
    lambda values: Experiment(DataChoice("lakeside"), settings=spending.race_settings(int(values["climbers"]))),
)

REPEATS = Lesson(
    "repeats",
    "Publish again and again, and the noise averages away.",
    (
        "Publishing one private answer is called a <dfn>release</dfn>. Suppose the clinic makes a new one every day, "
        "from the same patients, with fresh noise.",
        "Each release keeps its promise. But the attacker can save them all and take the average.",
        "The figure shows the two things that the attacker might see: the releases if Ada is a patient, and the "
        "releases if she is not. While the bands overlap, the averages say little.",
    ),
    (Slider("releases", "Releases", range(1, MOST_RELEASES + 1), 3),),
    lambda values, seconds: repeats_figure(int(values["releases"]), seconds),
    Question(
        f"After {MOST_RELEASES} releases, is Ada still hidden?",
        ("Yes: each release was private", "Yes: more noise has been added", "No: the two averages come apart"),
        2,
        f"Drag the releases up to {MOST_RELEASES}.",
        "She is exposed. The noise cancels out and her nudge does not. So a budget must cover every release ever "
        "made from the data. The Release page keeps that total, and refuses to go over it.",
        {"releases": MOST_RELEASES},
    ),
    r"""
If one release has noise of size $\sigma$, the average of $m$ has far less, and the budget that has been spent says so:

$$
\sigma_{\text{average}} = \frac{\sigma}{\sqrt m}, \qquad \varepsilon_{\text{total}} = m\,\varepsilon
$$

The bands are two of these standard errors either side. Showing the *same* release again costs nothing. Only fresh
noise does.
""",
    lambda _: Experiment(DataChoice("lakeside-ada"), settings=guessing.settings_at(REPEATED_EPSILON)),
)
