"""Error and the chance of a right answer along one setting, beside the floor that is left without privacy."""

import numpy as np

from dpviz.arrays import Flags, Floats
from dpviz.charts import palette
from dpviz.charts.tuning import exhibit as ex
from dpviz.charts.wording import short_number
from dpviz.study.tuning.needs import PROMISE
from dpviz.study.tuning.sweeps import Curves
from dpviz.study.tuning.tables import mean, measured, quantile
from dpviz.study.tuning.trials import Readings

_COLORS = (palette.PRIVATE, palette.ACCENT)
_SYMBOLS = (palette.PRIVATE_SYMBOL, "square")
_NEARLY_FREE = 1.25  # times the floor
_RIGHT_PANEL = 0.6


def curves_exhibit(sweep: Curves, readings: Readings) -> ex.Exhibit:
    dial, shape = sweep.dials[0], (len(sweep.dials[0].values), -1, sweep.runs)
    errors = measured(sweep.trials, readings).reshape(shape)
    chances = mean(measured(sweep.trials, readings, "succeeded").reshape(shape))
    floors = quantile(measured(sweep.floors, readings).reshape(shape))
    names = [ex.RECIPES[r] for r in (sweep.dials[1].values if sweep.dials[1:] else [sweep.settings.recipe])]
    low, middle, high = (quantile(errors, share) for share in (0.1, 0.5, 0.9))
    span, x = ex.log_range(low, high, floors), np.arange(len(dial.values), dtype=np.float64)

    traces = []
    for k, name in enumerate(names):
        clicks: ex.Spec = {"customdata": [[i, k][: len(sweep.dials)] for i in range(len(x))]}
        color, symbol = _COLORS[k], _SYMBOLS[k]
        right: ex.Spec = {
            "xaxis": "x2",
            "yaxis": "y2",
            "showlegend": False,
            "hovertemplate": "%{y:.0%} of runs<extra></extra>",
        }
        traces += [
            ex.band(x, np.maximum(low[:, k], span[0]), np.maximum(high[:, k], span[0]), _COLORS[k]),
            ex.line(name, x, np.maximum(middle[:, k], span[0]), color, symbol, **clicks),
            ex.line(name, x, chances[:, k], color, symbol, **clicks, **right),
        ]
        if (floors[:, k] > 0).any():
            floor = np.maximum(floors[:, k], span[0])
            traces.append(
                ex.line(f"{name} without privacy", x, floor, palette.BASELINE, width=1.5, dash=("dash", "dot")[k])
            )
    layout = {
        "xaxis": ex.dial_axis(dial, domain=[0, _RIGHT_PANEL - 0.07]),
        "yaxis": ex.log_axis("", span),
        "xaxis2": ex.dial_axis(dial, domain=[_RIGHT_PANEL, 1], anchor="y2"),
        "yaxis2": ex.axis(range=[-0.03, 1.03], tickformat=".0%", anchor="x2"),
        "annotations": [
            ex.panel_title("<b>Error</b>, in the data’s units", 0),
            ex.panel_title(f"<b>Chance</b> of {ex.right_answer(sweep.task)}", _RIGHT_PANEL),
        ],
    }
    if dial.name != "epsilon":
        return ex.Exhibit(traces, layout)
    layout["shapes"] = [ex.upright(dial.position(sweep.settings.epsilon), "your ε")]
    notes = [
        ex.error_note(sweep.task, sweep.has_truth),
        f"A line is the median of {sweep.runs} runs with fresh noise, and its band holds 8 runs in 10. "
        + (
            "The blue lines are the error left without privacy."
            if sweep.has_truth
            else "Each recipe is held to its own baseline."
        ),
    ]
    if np.isnan(middle).any() or np.isnan(floors).any():
        return ex.Exhibit(traces, layout, "", notes)
    headline, findings = _findings(sweep, names, middle, chances, floors)
    return ex.Exhibit(traces, layout, headline, [findings, *notes])


def _findings(sweep: Curves, names: list[str], errors: Floats, chances: Floats, floors: Floats) -> tuple[str, str]:
    def onward_from(holds: Flags) -> str | None:
        """The first ε at which it holds, and goes on holding at the next."""
        firm = np.flatnonzero(holds & np.append(holds[1:], True))
        return f"ε = {sweep.dials[0].values[firm[0]]:g}" if len(firm) else None

    own = names.index(ex.RECIPES[sweep.settings.recipe])
    needed, answer = [onward_from(column >= PROMISE) for column in chances.T], ex.right_answer(sweep.task)
    if needed[own]:
        headline = f"From {needed[own]}, at least nine runs in ten find {answer}."
    else:
        headline = f"No ε here reliably finds {answer}."
    sentences = [f"That is the {names[own].lower()}."]
    for other in set(range(len(names))) - {own}:
        outcome = f"needs <b>{needed[other]}</b>" if needed[other] else "does not get there"
        sentences.append(f"The {names[other].lower()} {outcome}.")
    if sweep.has_truth and (free := onward_from(errors[:, own] <= _NEARLY_FREE * floors[:, own])):
        floor = short_number(floors[0, own])
        sentences.append(f"From <b>{free}</b> privacy is nearly free: even without it, the error is {floor}.")
    return headline, " ".join(sentences)
