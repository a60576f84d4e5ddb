"""The figure of a release. It is drawn from the stored record, which holds released values only."""

from collections.abc import Sequence
from math import ceil, log10
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from dpviz.charts import palette
from dpviz.charts.escaping import plotly_text
from dpviz.data.dates import MILLISECONDS_A_DAY, date_text
from dpviz.release.record import Column, Field, Outcome

_FAINT = 0.04  # of the picture's peak; the view opens on what is above it
_NAMED = 12  # more labels than this would hide each other


def release_figure(columns: Sequence[Column], outcome: Outcome) -> go.Figure:
    figure = go.Figure(layout={"margin": {"l": 60, "r": 20, "t": 30, "b": 50}, "showlegend": False})
    if len(columns) > 2:
        _profiles(figure, columns, outcome)
        return figure
    if outcome.picture:
        figure.add_trace(_picture(columns, outcome.picture))
    if outcome.branches:
        _branches(figure, columns, outcome)
    if outcome.modes:
        figure.add_trace(_modes(columns, outcome))
    axes = [_axis(column, _view(outcome, i)) for i, column in enumerate(columns)]
    height = {"title": "how crowded (noisy)", "showticklabels": False, "range": [0, 1.15], "showgrid": False}
    return figure.update_layout(xaxis=axes[0], yaxis=axes[1] if len(axes) == 2 else height)


def value_text(value: float, column: Column, span: float) -> str:
    """To about a thousandth of `span`, which is as much as a reader can use."""
    if column.is_date:
        return date_text(value, with_time=span < 30)
    digits = ceil(3 - log10(span))
    if not -9 <= digits <= 9:
        return f"{value:.{min(max(ceil(log10(abs(value) or 1)) + digits, 1), 17)}g}"
    text = f"{round(value, digits) + 0.0:,.{max(digits, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _drawn(values: ArrayLike, column: Column) -> Any:
    return (np.asarray(values) * (MILLISECONDS_A_DAY if column.is_date else 1)).tolist()


def _axis(column: Column, view: tuple[float, float]) -> dict[str, Any]:
    kind = "date" if column.is_date else "linear"
    return {
        "title": plotly_text(column.name),
        "type": kind,
        "range": _drawn(view, column),
        "zeroline": False,
        "showgrid": False,
        "showline": True,
        "ticks": "outside",
    }


def _view(outcome: Outcome, i: int) -> tuple[float, float]:
    """Generous bounds would squeeze everything into a corner."""
    low, high = outcome.bounds[i]
    if outcome.picture is None:
        return low, high
    heights = _grid(outcome.picture)
    seen = np.array(outcome.picture.axes[i])[np.moveaxis(heights, i, 0).reshape(heights.shape[i], -1).max(1) > _FAINT]
    marks = [mode.position[i] for mode in outcome.modes] + [v for b in outcome.branches for v in (b.x, b.y)[i]]
    shown = [*seen.tolist(), *marks]
    if len(set(shown)) < 2:
        return low, high
    room = 0.15 * (max(shown) - min(shown))
    return max(low, min(shown) - room), min(high, max(shown) + room)


def _grid(field: Field) -> np.ndarray[Any, Any]:
    return np.reshape(field.values, [len(axis) for axis in field.axes])


def _picture(columns: Sequence[Column], picture: Field) -> Any:
    axes = [_drawn(axis, column) for axis, column in zip(picture.axes, columns, strict=True)]
    shade = palette.translucent(palette.PRIVATE, 0.15)
    if len(columns) == 1:
        line = {"color": palette.translucent(palette.PRIVATE, 0.6), "width": 1.5}
        return go.Scatter(x=axes[0], y=picture.values, fill="tozeroy", fillcolor=shade, line=line, hoverinfo="skip")
    return go.Contour(
        x=axes[0],
        y=axes[1],
        z=np.sqrt(_grid(picture)).round(3).T.tolist(),  # the root keeps small crowds visible beside large ones
        colorscale=[[0, palette.translucent(palette.PRIVATE, 0)], [1, palette.translucent(palette.PRIVATE, 0.17)]],
        contours={"start": 0.22, "end": 0.94, "size": 0.12},
        line={"color": palette.translucent(palette.PRIVATE, 0.4), "width": 0.8},
        showscale=False,
        hoverinfo="skip",
    )


def _modes(columns: Sequence[Column], outcome: Outcome) -> Any:
    positions = np.array([mode.position for mode in outcome.modes]).T
    margins = np.array([mode.margin for mode in outcome.modes]).T
    trace: dict[str, Any] = {}
    for letter, column, position, margin in zip("xy", columns, positions, margins, strict=False):
        trace[letter] = _drawn(position, column)
        trace[f"error_{letter}"] = {"array": _drawn(margin, column), "color": palette.PRIVATE, "width": 0}
    if len(columns) == 1:
        picture, people = outcome.picture, np.array([mode.people for mode in outcome.modes])
        heights = np.interp(positions[0], picture.axes[0], picture.values) if picture else people / (people.max() or 1)
        trace["y"] = heights.tolist()
    return go.Scatter(
        **trace,
        mode="markers+text",
        marker={"color": palette.PRIVATE, "size": 11, "line": {"color": "white", "width": 1.5}},
        text=[str(number + 1) if number < _NAMED else "" for number in range(len(outcome.modes))],
        textposition="top right",
        textfont={"size": 14, "weight": 600},
        hovertext=[_about(number, mode.people) for number, mode in enumerate(outcome.modes)],
        hoverinfo="text+x+y" if len(columns) == 2 else "text+x",
    )


def _branches(figure: go.Figure, columns: Sequence[Column], outcome: Outcome) -> None:
    for number, branch in enumerate(outcome.branches):
        x, y, margin = _drawn(branch.x, columns[0]), np.array(branch.y), np.array(branch.margin)
        outline = _drawn(np.concatenate([y + margin, (y - margin)[::-1]]), columns[1])
        shade = palette.translucent(palette.PRIVATE, 0.25)
        figure.add_scatter(x=x + x[::-1], y=outline, mode="none", fill="toself", fillcolor=shade, hoverinfo="skip")
        figure.add_scatter(
            x=x,
            y=_drawn(y, columns[1]),
            mode="lines" if len(x) > 1 else "markers",
            line={"color": palette.PRIVATE, "width": 3},
            hovertext=_about(number, branch.people),
            hoverinfo="text+x+y",
        )


def _profiles(figure: go.Figure, columns: Sequence[Column], outcome: Outcome) -> None:
    """One line for each mode, across all the columns."""
    low, high = np.array(outcome.bounds).T
    for number, mode in enumerate(outcome.modes):
        values = zip(columns, mode.position, high - low, strict=True)
        figure.add_scatter(
            y=((mode.position - low) / (high - low)).tolist(),
            error_y={"array": (mode.margin / (high - low)).tolist(), "width": 0},
            name=_about(number, mode.people),
            mode="lines+markers",
            line={"color": palette.CLUSTERS[number % len(palette.CLUSTERS)]},
            hovertext=[f"{plotly_text(column.name)}: {value_text(v, column, span)}" for column, v, span in values],
            hoverinfo="text",
        )
    names = [plotly_text(column.name) for column in columns]
    figure.update_xaxes(
        tickvals=list(range(len(names))), ticktext=names, range=[-0.3, len(names) - 0.7], zeroline=False
    )
    figure.update_yaxes(tickvals=[0, 1], ticktext=["lower bound", "upper bound"], range=[-0.03, 1.03], zeroline=False)
    figure.update_layout(showlegend=True, legend={"orientation": "h", "y": 1, "yanchor": "bottom"})


def _about(number: int, people: int) -> str:
    return f"{number + 1}: about {people:,} people"
