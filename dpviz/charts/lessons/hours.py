"""The figure of real working weeks."""

import numpy as np

from dpviz.charts import palette
from dpviz.charts.lessons.figure import Figure, band, bar, line, words
from dpviz.charts.scene import Axis, Key, Panel, Scene, View
from dpviz.study.lessons import hours

_TOP = 9600


def hours_figure(picked: float) -> Figure:
    view = View(Axis("hours of paid work a week", -4, 70), Axis("women", 0, _TOP))
    counts, average, modes = hours.women_by_hours(), hours.average_week(), hours.modal_weeks()
    bars = [bar(week - 0.4, week + 0.4, count) for week, count in enumerate(counts)]
    window = picked + (hours.NEAR + 0.5) * np.array([-1, 1])
    tops = np.column_stack([modes, [counts[max(round(mode) - 2, 0) : round(mode) + 3].max() + 350 for mode in modes]])
    layers = [
        band(view, window, 0, _TOP, palette.ACCENT),
        view.paths(bars, palette.ROWS, fill=0.75),
        view.paths([b for week, b in enumerate(bars) if abs(week - picked) <= hours.NEAR], palette.ACCENT, fill=1),
        line(view, average, [0, 0.45 * _TOP], "ink", width=1.5, dash=[3, 5]),
        words(view, [average, 0.45 * _TOP], [f"the average: {average:.0f} hours"]),
        view.marks(tops, palette.BASELINE, palette.BASELINE_SYMBOL, size=14),
    ]
    legend = [Key("women who work that long", palette.ROWS, "square"), Key("near your pick", palette.ACCENT, "square")]
    legend.append(Key("the two highest modes", palette.BASELINE, palette.BASELINE_SYMBOL))
    description = "Hours worked, with tall spikes at 0 and 40 and little between."
    scene = Scene(view, [Panel("", layers)], f"hours {picked}", description, legend)
    reading = (
        f"<b>{100 * hours.share_near(picked):.0f} in 100</b> of these women work {picked:g} hours a week, "
        f"give or take {hours.NEAR}."
    )
    return Figure([scene], reading)
