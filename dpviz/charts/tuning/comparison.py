"""The errors of a few settings under many draws of noise, one strip each."""

from collections.abc import Sequence

import numpy as np

from dpviz.charts import palette
from dpviz.charts.tuning import exhibit as ex
from dpviz.charts.wording import short_number
from dpviz.study.tuning.sweeps import Sweep
from dpviz.study.tuning.tables import measured, quantile
from dpviz.study.tuning.trials import Readings


def comparison_exhibit(rows: Sequence[tuple[str, Sweep, Readings]]) -> ex.Exhibit:
    """Each row has a name, and a sweep over no setting at all."""
    errors = np.array([measured(study.trials, readings) for _, study, readings in rows])
    span, medians = ex.log_range(errors), quantile(errors)
    traces, labels = [], []
    for k, (name, study, readings) in enumerate(rows):
        found = measured(study.trials, readings, "succeeded")
        heights = k + 0.5 * (0.618 * np.arange(study.runs) % 1 - 0.5)
        for outcome, color, symbol in ((1, palette.PRIVATE, "circle"), (0, palette.ROWS, "x")):
            x = np.maximum(errors[k][found == outcome], 1.1 * span[0])
            dots = {"mode": "markers", "opacity": 0.7, "hovertemplate": "%{x:.3~g}<extra></extra>"}
            traces.append(ex.line(name, x, heights[found == outcome], color, symbol, **dots))
        traces.append(ex.line(name, [medians[k]] * 2, [k - 0.4, k + 0.4], None, hovertemplate=None, hoverinfo="skip"))
        tally = f"median {short_number(medians[k])}, right in {np.nansum(found):.0f} of {np.isfinite(found).sum()}"
        labels.append(f"<b>{name}</b>" + f": {tally}" * bool(np.isfinite(medians[k])))
    ticks: ex.Spec = {"tickvals": list(range(len(rows))), "ticktext": labels, "range": [len(rows) - 0.5, -0.5]}
    layout = {
        "xaxis": ex.log_axis("Error, in the data’s units", span),
        "yaxis": ex.axis(showgrid=False, showline=False, **ticks),
        "margin": {"l": 220, "r": 12, "t": 24, "b": 44},
        "showlegend": False,
    }
    return ex.Exhibit(traces, layout, "The error of each run under other noise")
