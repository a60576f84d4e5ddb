"""A heat map over two settings, with the best cell and the recipe's own choice marked."""

from typing import Any

import numpy as np
from scipy.ndimage import distance_transform_edt

from dpviz.arrays import Floats
from dpviz.charts import palette
from dpviz.charts.tuning import exhibit as ex
from dpviz.charts.wording import short_number
from dpviz.study.tuning.sweeps import Cell, HeatMap
from dpviz.study.tuning.trials import Readings

MEASURES = {"error": "Median error", "succeeded": "Chance of the right answer", "agreement": "Agreement of clusters"}

# Translucent, so that the worst cells fade into the page in either theme.
_SHADES = [[stop, palette.translucent(palette.PRIVATE, alpha)] for stop, alpha in ((0, 0.04), (0.6, 0.36), (1, 0.88))]


def heat_map_exhibit(sweep: HeatMap, readings: Readings, measure: str = "error") -> ex.Exhibit:
    values, best = sweep.summary(readings, measure), sweep.best(readings, measure)
    traces = _cells(sweep, values, measure)
    if places := sweep.automatic_positions(readings):
        x, y = np.array(list(places.values())).T
        style: ex.Spec = {"hoverinfo": "skip", "hovertemplate": None, "opacity": 0.6}
        if len(x) == 1:
            style |= {"mode": "markers", "marker": {"symbol": "circle-open", "size": 16, "line": {"width": 3}}}
        traces.append(ex.line("The recipe’s own choice", x, y, None, width=1.5, dash="dot", **style))
    layout: ex.Spec = {
        "xaxis": ex.dial_axis(sweep.dials[0], showline=False),
        "yaxis": ex.dial_axis(sweep.dials[1], showline=False),
        "annotations": [
            ex.panel_title(f"<b>{MEASURES[measure]}</b> in {sweep.runs} runs. The more orange, the better.", 0)
        ],
        "hoverdistance": 200,
    }
    notes = ["<b>Click a cell</b> to watch its first run in Explore.", ex.error_note(sweep.task, sweep.has_truth)]
    if not sweep.has_truth:
        notes[1] += " That run keeps one set of settings throughout, so cells like it are flattered."
    if best is None:
        return ex.Exhibit(traces, layout, "", notes)
    overall, here = best
    traces.append(_frame("Best cell", overall, 2.5))
    if here != overall:
        traces.append(_frame(f"Best at {_given_text(sweep)}", here, 1))
    headline, finding = _findings(sweep, readings, measure, here, values[here])
    return ex.Exhibit(traces, layout, headline, [finding, *notes])


def _cells(sweep: HeatMap, values: Floats, measure: str) -> list[ex.Spec]:
    known = np.isfinite(values)
    if not known.any():
        return []
    # Until a cell has a run, it borrows the shade of the nearest that has.
    shades = values[tuple(distance_transform_edt(~known, return_distances=False, return_indices=True))]
    if measure == "error":
        shades = -np.log(np.maximum(shades, ex.log_range(values)[0]))
    low, high = (shades.min() - 1e-9, shades.max()) if measure == "error" else (0, 1)
    cells = [tuple(map(int, cell)) for cell in np.argwhere(known)]
    texts = [_measure_text(measure, values[cell]) for cell in cells]
    heat = {"type": "heatmap", "z": ex.numbers(shades.T), "zmin": low, "zmax": high, "xgap": 2, "ygap": 2}
    labels = {
        "type": "scatter",
        "mode": "text",
        "x": [cell[0] for cell in cells],
        "y": [cell[1] for cell in cells],
        "text": texts,
        "textfont": {"size": 12},
        "customdata": cells,
        "hovertext": [_cell_text(sweep.values_at(*cell)) for cell in cells],
        "hovertemplate": f"%{{hovertext}}<br>{MEASURES[measure]}: %{{text}}<extra></extra>",
        "showlegend": False,
    }
    return [heat | {"colorscale": _SHADES, "showscale": False, "hoverinfo": "skip"}, labels]


def _frame(name: str, cell: Cell, width: float) -> ex.Spec:
    x, y = (
        middle + 0.47 * np.array(sides) for middle, sides in zip(cell, ([-1, 1, 1, -1], [-1, -1, 1, 1]), strict=True)
    )
    return ex.line(name, [*x, *x[:2]], [*y, *y[:2]], None, width=width, hoverinfo="skip", hovertemplate=None)


def _findings(sweep: HeatMap, readings: Readings, measure: str, cell: Cell, value: float) -> tuple[str, str]:
    given = None if sweep.given is None else sweep.dials[sweep.given].name
    tuned = _cell_text({name: setting for name, setting in sweep.values_at(*cell).items() if name != given})
    headline = f"At {_given_text(sweep)}, {tuned} does best." if given else f"Best: {tuned}."
    finding = f"{MEASURES[measure]}: <b>{_measure_text(measure, value)}</b>."
    own = sweep.automatic_summary(readings, measure)
    if np.isnan(own):
        return headline, finding
    own_text = f"<b>{_measure_text(measure, own)}</b>"
    if "auto" not in sweep.advice(readings, measure).values():
        return headline, f"{finding} Left to choose, the recipe gets {own_text}, so tuning pays here."
    return (
        f"At {_given_text(sweep)}, leave the choice to the recipe." if given else "Leave the choice to the recipe.",
        f"{MEASURES[measure]}: {own_text}. The best cell, {tuned}, gets <b>{_measure_text(measure, value)}</b>, "
        "so there is little or nothing to gain by tuning.",
    )


def _given_text(sweep: HeatMap) -> str:
    assert sweep.given is not None
    dial = sweep.dials[sweep.given]
    return ex.setting_text(dial.name, dial.values[sweep.here[sweep.given]])


def _cell_text(values: dict[str, Any]) -> str:
    return " with ".join(ex.setting_text(name, value) for name, value in values.items())


def _measure_text(measure: str, value: float) -> str:
    return f"{value:.0%}" if measure == "succeeded" else short_number(value)
