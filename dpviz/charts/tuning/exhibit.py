"""What the figures share. They are plain dictionaries, which are built far faster than Plotly's own objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dpviz.arrays import Floats
from dpviz.charts import palette
from dpviz.charts.wording import short_number
from dpviz.modes.settings import Task
from dpviz.study.tuning.dials import Dial, round_numbers

Spec = dict[str, Any]

TITLES = {
    "epsilon": "Privacy budget ε",
    "bandwidth": "Bandwidth",
    "kernel_order": "Kernel order",
    "clip": "Clip bound",
    "steps": "Steps",
    "n": "Rows",
    "start_share": "Budget for starts",
}
RECIPES = {"auto": "Default recipe", "paper": "Paper’s recipe"}
RULE = palette.translucent(palette.ROWS, 0.45)

_GRID = palette.translucent(palette.ROWS, 0.16)
_SHOWN_DECADES = 4  # an error of nothing has no place on a log axis


@dataclass(frozen=True)
class Exhibit:
    """A trace with no colour takes the page's ink. A point with `customdata` can be clicked."""

    traces: list[Spec]
    layout: Spec
    headline: str = ""  # empty until the runs allow one
    paragraphs: Sequence[str] = ()  # HTML, with no text of a user's

    def figure(self) -> Spec:
        legend = {"orientation": "h", "x": 0, "yref": "container", "y": 0, "yanchor": "bottom", "itemclick": False}
        layout = {
            "template": {},
            "colorway": ["#24262b"],
            "paper_bgcolor": "white",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "margin": {"l": 60, "r": 12, "t": 34, "b": 84},
            "font": {"size": 13},
            "hovermode": "closest",
            "dragmode": False,
            "showlegend": True,
            "legend": legend | {"itemdoubleclick": False},
        }
        return {"data": self.traces, "layout": layout | self.layout}


def title_of(name: str) -> str:
    return TITLES.get(name) or name.replace("_", " ").capitalize()


def value_text(name: str, value: Any) -> str:
    if isinstance(value, tuple):
        return " × ".join(map(short_number, value[:2])) + " × …" * (len(value) > 2)
    if name == "recipe":
        return RECIPES[value]
    if value is None or isinstance(value, str):
        return "auto"
    return f"{value:,}" if name == "n" else f"{value:.0%}" if name == "start_share" else short_number(value, 3)


def setting_text(name: str, value: Any) -> str:
    """For the middle of a sentence."""
    text = value_text(name, value)
    return {"epsilon": f"ε = {text}", "n": f"{text} rows"}.get(name, f"{title_of(name).lower()} {text}")


def right_answer(task: Task) -> str:
    return {"modes": "exactly the right modes", "clusters": "exactly the right clusters"}.get(
        task, "the right branches"
    )


def error_note(task: Task, has_truth: bool) -> str:
    thing = "branch" if task == "regression" else "centre" if task == "clusters" else "mode"
    reference = "the true one" if has_truth else "the one found without privacy, since these rows have no known truth"
    return (
        f"<b>Error</b> is the typical distance from a {thing} to {reference}. A missed or invented one counts as far."
    )


def numbers(values: ArrayLike) -> Any:
    """As lists for JSON, with gaps for NaN."""
    array = np.asarray(values, dtype=np.float64)
    return np.where(np.isfinite(array), array.astype(object), np.array(None)).tolist()


def axis(title: str = "", **more: Any) -> Spec:
    style = {
        "gridcolor": _GRID,
        "linecolor": RULE,
        "showline": True,
        "zeroline": False,
        "ticks": "",
        "ticklabelstandoff": 4,
        "automargin": True,
    }
    return {"title": {"text": title, "standoff": 8, "font": {"size": 13}}, "fixedrange": True, **style, **more}


def dial_axis(dial: Dial, **more: Any) -> Spec:
    """The dial's values, evenly spaced at 0, 1, 2 and so on."""
    labels = [value_text(dial.name, value) for value in dial.values]
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "range": [-0.5, len(labels) - 0.5]}
    return axis(title_of(dial.name), showgrid=False, **ticks | more)


def log_range(*values: Floats) -> tuple[float, float]:
    shown = np.concatenate([np.ravel(array) for array in values])
    shown = shown[shown > 0]
    if not len(shown):
        return 0.01, 1.0
    return max(shown.min(), shown.max() / 10**_SHOWN_DECADES) / 1.4, shown.max() * 1.4


def log_ticks(low: float, high: float) -> list[float]:
    unit = 10 ** np.floor(np.log10(low))
    digits = (
        (1,) if high > 3000 * low else (1, 3) if high > 200 * low else (1, 2, 5) if high > 6 * low else range(1, 10)
    )
    return [float(f"{unit * number:.1g}") for number in round_numbers(low / unit, high / unit, tuple(digits))]


def log_axis(title: str, span: tuple[float, float], **more: Any) -> Spec:
    ticks = log_ticks(*span)
    labels = {"tickvals": ticks, "ticktext": [short_number(tick) for tick in ticks]}
    return axis(title, type="log", range=np.log10(span).tolist(), **labels | more)


def line(name: str, x: ArrayLike, y: ArrayLike, color: str | None, symbol: str | None = None, **more: Any) -> Spec:
    stroke = {"color": color, "width": more.pop("width", 2.5), "dash": more.pop("dash", "solid")}
    return {
        "type": "scatter",
        "name": name,
        "x": numbers(x),
        "y": numbers(y),
        "mode": "lines+markers" if symbol else "lines",
        "line": stroke,
        "marker": {"symbol": symbol, "size": 8, "color": color},
        "connectgaps": True,
        "hovertemplate": f"{name}: %{{y:.3~g}}<extra></extra>",
        **more,
    }


def band(x: Floats, low: Floats, high: Floats, color: str, **more: Any) -> Spec:
    known = np.isfinite(low)
    outline = np.append(x[known], x[known][::-1]), np.append(low[known], high[known][::-1])
    fill: Spec = {
        "fill": "toself",
        "fillcolor": palette.translucent(color, 0.17),
        "hoverinfo": "skip",
        "hovertemplate": None,
    }
    return line("", *outline, color, width=0, showlegend=False, **fill | more)


def panel_title(text: str, x: float) -> Spec:
    place = {"xref": "paper", "yref": "paper", "x": x, "y": 1, "xanchor": "left", "yanchor": "bottom", "yshift": 6}
    return {"text": text, "showarrow": False, "align": "left", "font": {"size": 14}, **place}


def upright(x: float, label: str, xref: str = "x") -> Spec:
    """A dotted line that marks one place on the axis across."""
    place = {"xref": xref, "yref": "paper", "x0": x, "x1": x, "y0": 0, "y1": 1}
    words = {"text": f" {label}", "textposition": "end", "textangle": 0, "xanchor": "left", "yanchor": "top"}
    style = {"color": palette.ROWS, "width": 1, "dash": "dot"}
    return {"type": "line", "line": style, "label": words | {"font": {"size": 12}}, "layer": "below", **place}


def table(rows: Sequence[Sequence[str]]) -> str:
    """HTML, with the first row as the header. The cells are HTML too."""
    lines = (
        "".join(f"<{tag}>{cell}</{tag}>" for cell in row) for i, row in enumerate(rows) for tag in ["td" if i else "th"]
    )
    return "<table>" + "".join(f"<tr>{cells}</tr>" for cells in lines) + "</table>"
