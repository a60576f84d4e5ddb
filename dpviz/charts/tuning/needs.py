"""Every run of the search for a large enough ε or n, against the stated error."""

import numpy as np

from dpviz.charts import palette
from dpviz.charts.tuning import exhibit as ex
from dpviz.charts.wording import odds_text, short_number
from dpviz.study.tuning.needs import CHECK_RUNS, MOST_MISSES, Need, Search
from dpviz.study.tuning.trials import Reading, Readings

_SPREAD = 0.06  # sideways, in the log of ε or n, so that runs do not hide each other


def need_exhibit(need: Need, readings: Readings, n: int) -> ex.Exhibit:
    """`n` is the number of rows that the data set has."""
    search = need.search(readings)
    read = {rung: [readings[t] for t in trials if t in readings] for rung, trials in search.trials.items()}
    y = np.array([need.error(run) for runs in read.values() for run in runs])
    reached = np.array([need.reached(run) for runs in read.values() for run in runs], dtype=bool)
    rungs = np.array([rung for rung, runs in read.items() for _ in runs], dtype=np.intp)
    golden = np.array([0.618 * run % 1 for runs in read.values() for run in range(len(runs))])
    x = np.array(need.ladder)[rungs] * np.exp(_SPREAD * (2 * golden - 1))
    span, across = ex.log_range(y, np.array([need.target])), (need.ladder[0] / 1.3, need.ladder[-1] * 1.3)
    span = min(span[0], need.target / 1.4), span[1]

    traces = [ex.line("Your target", across, [need.target] * 2, None, width=1.5, dash="dash")]
    for name, chosen, color, symbol in (
        ("A run that reaches it", reached, palette.PRIVATE, "circle"),
        ("A run that misses it", ~reached, palette.ROWS, "x"),
    ):
        dots: ex.Spec = {"mode": "markers", "marker": {"color": color, "symbol": symbol, "size": 6, "opacity": 0.7}}
        traces.append(ex.line(name, x[chosen], np.maximum(y[chosen], 1.1 * span[0]), color, **dots))
    layout = {
        "xaxis": ex.log_axis(ex.title_of(need.resource), across, showgrid=False),
        "yaxis": ex.log_axis("", span),
        "annotations": [ex.panel_title("<b>Error</b> of each run, in the data’s units", 0)],
    }
    notes = [
        f"A value passes when at most {MOST_MISSES} of {CHECK_RUNS} runs miss. That gives 90% confidence that "
        "nine runs in ten reach the target.",
        ex.error_note(need.task, need.has_truth),
    ]
    if not search.is_settled:
        return ex.Exhibit(traces, layout, "", notes)
    if search.rung is None:
        return ex.Exhibit(traces, layout, _out_of_reach(need), [_remedy(need), *notes])
    value = need.ladder[search.rung]
    layout["shapes"] = [ex.upright(value, ex.setting_text(need.resource, value))]
    headline = f"You need {ex.setting_text(need.resource, value)}" + (", or less." if search.rung == 0 else ".")
    return ex.Exhibit(traces, layout, headline, [_finding(need, search, read[search.rung], n), *notes])


def _finding(need: Need, search: Search, runs: list[Reading], n: int) -> str:
    assert search.rung is not None
    value, reached = need.ladder[search.rung], sum(map(need.reached, runs))
    held = ex.setting_text(*(("n", n) if need.resource == "epsilon" else ("epsilon", need.settings.epsilon)))
    text = f"With {held}, <b>{reached} of {len(runs)}</b> runs came within {short_number(need.target, 3)}, "
    text += f"and {sum(run.succeeded for run in runs)} found {ex.right_answer(need.task)}."
    if need.resource == "epsilon":
        odds = odds_text(value, need.settings.delta)
        return f"{text} At that ε, a guess at whether one person is in the data is right at best <b>{odds}</b>."
    if not need.has_truth and value > n:
        return f"{text} You have {n:,}, so this supposes more people just like them, and counts privacy’s error alone."
    return text


def _out_of_reach(need: Need) -> str:
    return f"Not even {ex.setting_text(need.resource, need.ladder[-1])} will do."


def _remedy(need: Need) -> str:
    if need.resource == "epsilon" and need.has_truth:
        return "What is left is smoothing and sampling, which no ε removes. Ask for rows instead, or for less."
    return "Ask for less, or try other settings."
