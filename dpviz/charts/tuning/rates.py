"""Error against the number of rows for each kernel order, with the fitted slope beside the paper's two."""

import numpy as np

from dpviz.charts import palette
from dpviz.charts.tuning import exhibit as ex
from dpviz.kernels import KERNEL_ORDERS
from dpviz.study.tuning.rates import Rates, Slope, privacy_slope, sampling_slope
from dpviz.study.tuning.tables import measured, quantile
from dpviz.study.tuning.trials import Readings

_GAP = 0.02
_THEORY = (
    ("Paper’s rate for sampling", sampling_slope, palette.BASELINE, "dash"),
    ("Paper’s rate for privacy", privacy_slope, palette.ACCENT, "dot"),
)


def rates_exhibit(study: Rates, readings: Readings) -> ex.Exhibit:
    errors, slopes, sizes = measured(study.trials, readings), study.slopes(readings), np.array(study.sizes, dtype=float)
    low, middle, high = (quantile(errors, share) for share in (0.1, 0.5, 0.9))
    span, across = ex.log_range(low, high), (sizes[0] / 1.5, sizes[-1] * 1.5)
    ticks = {"tickvals": sizes[1::2].tolist(), "ticktext": [f"{size:,.0f}" for size in sizes[1::2]], "tickangle": 0}
    layout: ex.Spec = {"yaxis": ex.log_axis("Error, in the data’s units", span), "annotations": []}
    traces = []
    for k, order in enumerate(KERNEL_ORDERS):
        name, left, fit = str(k + 1) * bool(k), k / len(KERNEL_ORDERS), slopes[order]
        domain = [left, left + 1 / len(KERNEL_ORDERS) - _GAP]
        layout[f"xaxis{name}"] = ex.log_axis("Rows", across, domain=domain, showgrid=False, **ticks)
        layout["annotations"].append(ex.panel_title(f"<b>Kernel order {order}</b>", left))
        panel = {"xaxis": f"x{name}"}
        shown = [
            ex.line("Median error", sizes, middle[k], palette.PRIVATE, "circle", mode="markers"),
            *(_slope_lines(fit, order, study.d) if fit else []),
        ]
        traces.append(ex.band(sizes, np.maximum(low[k], span[0]), high[k], palette.PRIVATE, **panel))
        named = {trace["name"] for trace in traces}
        traces += [trace | panel | {"showlegend": trace["name"] not in named} for trace in shown]

    notes = [
        "A slope of −0.5 means that four times the rows halve the error. The paper’s rates are for the worst "
        "case, so steeper is allowed: an even bump has no bias to trade against. Slopes leave out runs with a wrong "
        "count."
    ]
    if not study.has_truth:
        notes.append("With no known truth, parts of these rows are held to the whole, which is only a rough guide.")
    if np.isnan(middle).any():
        return ex.Exhibit(traces, layout, "", notes)
    return ex.Exhibit(traces, layout, _headline(study, slopes), [_table(study, slopes), *notes])


def _slope_lines(fit: Slope, order: int, d: int) -> list[ex.Spec]:
    """All from one point, since the theory gives no constants."""
    ends = np.array([fit.first, fit.last], dtype=float)
    start = np.exp(fit.intercept) * ends[0] ** fit.slope
    lines = [("Fitted", fit.slope, palette.PRIVATE, "solid")]
    lines += [(name, rate(order, d), color, dash) for name, rate, color, dash in _THEORY]
    return [
        ex.line(name, ends, start * (ends / ends[0]) ** slope, color, width=2, dash=dash, hovertemplate=_signed(slope))
        for name, slope, color, dash in lines
    ]


def _headline(study: Rates, slopes: dict[int, Slope | None]) -> str:
    fitted = {order: fit for order, fit in slopes.items() if fit}
    if not fitted:
        return "Too few runs find the right answer to fit a slope."
    slow = [str(order) for order, fit in fitted.items() if fit.slope - fit.margin > sampling_slope(order, study.d)]
    if not slow:
        return "Yes: every fitted slope keeps up with the paper’s slower rate."
    if len(slow) == len(fitted):
        return "Not here: the error falls more slowly than the paper’s rates."
    return f"In part: the error falls more slowly at order {' and '.join(slow)}."


def _table(study: Rates, slopes: dict[int, Slope | None]) -> str:
    rows = [("Order", "Fitted", "Sampling", "Privacy")]
    for order, fit in slopes.items():
        fitted = f"<b>{_signed(fit.slope)}</b> ± {fit.margin:.2f}" if fit else "none"
        rows.append(
            (str(order), fitted, _signed(sampling_slope(order, study.d)), _signed(privacy_slope(order, study.d)))
        )
    return ex.table(rows)


def _signed(slope: float) -> str:
    return f"{slope:.2f}".replace("-", "−")
