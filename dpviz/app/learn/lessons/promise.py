"""What ε promises, and two attempts to break the promise."""

from dpviz.app.experiment import DataChoice, Experiment
from dpviz.app.learn import game
from dpviz.app.learn.lesson import Lesson, Question, Values
from dpviz.charts.lessons.guessing import attacker_figure, promise_figure
from dpviz.charts.slider import epsilon_slider
from dpviz.study.lessons.guessing import settings_at

_EPSILONS = (0.5, 1, 2, 4, 8, 16)


def _with_ada(values: Values) -> Experiment:
    return Experiment(DataChoice("lakeside-ada"), settings=settings_at(values["epsilon"]))


PROMISE = Lesson(
    "promise",
    "Noise can make the answer nearly the same, with or without you.",
    (
        "The cure is <dfn>noise</dfn>: small random errors, added on purpose. A method with noise gives a "
        "slightly different answer each time it runs.",
        "Here it runs again and again, with Ada in Westby and with no Ada at all. Each mark is one answer. "
        "Where the two heaps overlap, an answer could have come from either.",
        "<dfn>Differential privacy</dfn> is the promise that they overlap, whoever Ada is. One number sets how "
        "much: the <dfn>privacy budget ε</dfn>, said “epsilon”.",
    ),
    (epsilon_slider(8, _EPSILONS),),
    lambda values, seconds: promise_figure(values["epsilon"], seconds),
    Question(
        "A smaller ε is a stronger promise. What will ε = 1 do to the heaps?",
        ("Push them further apart", "Widen them until they blend", "Make both of them narrower"),
        1,
        "Drag ε down to 1.",
        "They widen and blend, so one answer says little about Ada. That overlap is her privacy. The price is "
        "small here: the nurse is sent a few metres off.",
        {"epsilon": 1},
    ),
    r"""
A method $M$ is $\varepsilon$-differentially private if, for any two data sets $D$ and $D'$ that differ by one person,
and any set $S$ of answers,

$$
\Pr[M(D) \in S] \le e^{\varepsilon}\, \Pr[M(D') \in S] + \delta
$$

So neither heap may be more than $e^{\varepsilon}$ times as tall as the other, anywhere. $\delta$ is a tiny allowance
for exceptions, often one in a million. In this lesson it is 0. The curves are smoothed from the runs shown, so the
overlap is an estimate.
""",
    _with_ada,
)

GAME = Lesson(
    "game",
    "Be the attacker: ε puts a ceiling on your score.",
    (
        "Each round, a hidden coin decides whether Ada is in the data. The private method runs once, and the upright "
        "line is its answer. Is she in, or not? Guess with the two buttons.",
        "Blind guessing is right half the time. The budget sets a <dfn>ceiling</dfn> on how well anyone can do.",
        "A lucky streak can beat the ceiling for a while. The grey band shows how far luck carries a player who is "
        "as good as ε allows.",
    ),
    (epsilon_slider(2, _EPSILONS),),
    game.figure,
    Question(
        "With enough practice at ε = 2, could you learn to be right every time?",
        ("Yes, by studying the heaps", "Yes, but only with a computer", "No, whatever I do"),
        2,
        f"Play {game.ENOUGH_ROUNDS} rounds or more.",
        "Nobody can. The same answer comes up both with Ada and without, so even the best guess is sometimes wrong. "
        "Keep playing: the band narrows, and your score settles under the ceiling.",
        is_tried=game.has_played_enough,
        do_it=game.play_for_me,
    ),
    r"""
When both cases are equally likely beforehand, any way of guessing obeys

$$
\Pr[\text{the guess is right}] \le \frac{e^{\varepsilon} + \delta}{1 + e^{\varepsilon}}
$$

That is 52 times in 100 at $\varepsilon = 0.1$, 73 at $\varepsilon = 1$ and 95 at $\varepsilon = 3$. At each round, a
player who is right exactly that often has a score inside the grey band 95 times in 100 or more.
""",
    _with_ada,
    buttons=game.buttons,
)

ATTACKER = Lesson(
    "attacker",
    "Even a perfect attacker stays under the ceiling.",
    (
        "You saw one number a round. Let us give a program far more: every patient’s address, Ada’s too, and every "
        "noisy number that the method uses along the way.",
        "It works out exactly which is likelier, Ada in or Ada out, and says so. No guesser can do better.",
        "It plays the same game against two methods. Against mean shift with no noise, it never loses.",
    ),
    (epsilon_slider(2, _EPSILONS),),
    lambda values, seconds: attacker_figure(values["epsilon"], seconds),
    Question(
        "How well will this program do against ε = 0.5?",
        ("Little better than a coin", "Right about 3 times in 4", "Right nearly every time"),
        0,
        "Drag ε down to 0.5.",
        "It does little better than a coin. The promise does not rest on the attacker being slow or ill-informed, "
        "so it also holds against attacks that nobody has invented yet.",
        {"epsilon": 0.5},
    ),
    r"""
The program adds up the evidence in the run's noisy numbers $y_1, y_2, \dots$, and says "in" when the total is positive:

$$
L = \sum_t \log \frac{p(y_t \mid \text{with Ada})}{p(y_t \mid \text{without Ada})}
$$

With $\delta = 0$, the promise is that $|L| \le \varepsilon$ in every run. The command `dpviz audit` turns this same
attacker on the library itself, to look for faults.
""",
    _with_ada,
)
