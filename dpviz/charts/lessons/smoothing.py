"""The figure about bandwidth and kernel order: the smoothed hill of waits, and where private runs put its top."""

from dpviz.charts import palette
from dpviz.charts.lessons.figure import Figure, band, line, strewn, words
from dpviz.charts.scene import Axis, Key, Panel, Scene, View
from dpviz.charts.wording import counted
from dpviz.study.lessons import smoothing

_VIEW = View(Axis("minutes waited", 4, 46), Axis("patients for each minute", 0, 1300))
_FINEST = 0.15  # minutes: a bandwidth that leaves the data as they are


def smoothing_figure(bandwidth: float, order: int, seconds: float) -> Figure:
    view, found = _VIEW, smoothing.answers(bandwidth, order).within(seconds)
    peak, raw, hill = smoothing.true_peak(), smoothing.hill(_FINEST, 2), smoothing.hill(bandwidth, order)
    layers = [
        band(view, raw[:, 0], 0, raw[:, 1], palette.ROWS, fill=0.18),
        line(view, hill[:, 0], hill[:, 1], palette.BASELINE, width=2.5),
        line(view, peak, [0, 1170], palette.TRUTH, dash=[3, 5]),
        words(view, [peak, 1165], ["the true mode"]),
        view.marks(strewn(found, 80, 480), palette.PRIVATE, palette.PRIVATE_SYMBOL, size=9, opacity=0.9),
    ]
    legend = [Key("the patients’ waits", palette.ROWS, "square"), Key("the smoothed hill", palette.BASELINE, "line")]
    legend.append(Key("a private run’s mode", palette.PRIVATE, palette.PRIVATE_SYMBOL))
    description = "A lopsided hill of waiting times, with many private answers for its top."
    scene = Scene(view, [Panel("", layers)], f"smoothing {bandwidth} {order}", description, legend)
    bias, scatter = smoothing.bias_and_scatter(found)
    reading = (
        f"<b>Bias:</b> over {counted(len(found), 'run')}, the answer is <b>{60 * abs(bias):.0f} seconds</b> too "
        f"{'long' if bias > 0 else 'short'} on average. "
        f"<b>Noise:</b> from run to run it varies by about <b>{60 * scatter:.0f} seconds</b>."
    )
    return Figure([scene], reading, (len(found), smoothing.RUNS))
