"""The parts of the error along one setting."""

import numpy as np

from dpviz.arrays import Floats
from dpviz.charts import palette
from dpviz.charts.tuning import exhibit as ex
from dpviz.study.tuning.breakdown import Breakdown
from dpviz.study.tuning.trials import Readings

# Each part's name, colour, symbol and meaning.
_PARTS = {
    "bias": ("Smoothing bias", palette.BASELINE, "diamond", "Blurring moves peaks and melts neighbours together."),
    "sampling": ("Sampling", palette.ROWS, "square", "Other rows would have put the peaks elsewhere."),
    "clipping": ("Clipping", palette.ACCENT, "triangle-up", "No one may pull harder than the clip bound."),
    "noise": ("Privacy noise", palette.PRIVATE, "circle", "The noise that hides each person shakes the answer."),
}
_SMALLEST_SHOWN = 0.02  # of the least total


def breakdown_exhibit(study: Breakdown, readings: Readings) -> ex.Exhibit:
    parts, dial = study.parts(readings), study.dial
    total, x = parts.pop("total"), np.arange(len(dial.values))
    top = ex.log_range(total, *parts.values())[1]
    bottom = _SMALLEST_SHOWN * ex.log_range(total)[0]
    clicks: ex.Spec = {"customdata": [[i] for i in range(len(x))]}
    traces = [ex.line("All together", x, np.maximum(total, bottom), None, width=9, opacity=0.18, **clicks)]
    keys = []
    for part, (name, color, symbol, meaning) in _PARTS.items():
        if part in parts:
            hover = {"hovertext": [f"{error:.2g}" for error in parts[part]], "hovertemplate": "%{hovertext}"}
            traces.append(ex.line(name, x, np.maximum(parts[part], bottom), color, symbol, **clicks, **hover))
            keys.append(f'<b style="color:{color}">{name}.</b> {meaning}')

    ticks = ex.log_ticks(1.6 * bottom, top)
    labels = {"tickvals": [bottom, *ticks], "ticktext": ["≈ 0", *(f"{tick:g}" for tick in ticks)]}
    present = study.n if dial.name == "n" else getattr(study.settings, dial.name)
    layout = {
        "xaxis": ex.dial_axis(dial),
        "yaxis": ex.log_axis("", (bottom / 1.3, top), **labels),
        "annotations": [ex.panel_title(f"<b>Error</b> from each cause, in the data’s units; {_held(study)}", 0)],
        "shapes": [] if present == "auto" else [ex.upright(dial.position(present), "now")],
    }
    if not study.population:
        keys.append("<b>Smoothing bias and sampling need a known truth</b>, and these rows have none.")
    keys.append("Errors are arrows and can cancel, so the parts do not simply add up.")
    if np.isnan(np.stack([total, *parts.values()])).any():
        return ex.Exhibit(traces, layout, "", keys)
    headline, finding = _findings(study, total, parts, None if present == "auto" else dial.nearest(present))
    return ex.Exhibit(traces, layout, headline, [finding, *keys])


def _held(study: Breakdown) -> str:
    names = [name for name in ("epsilon", "bandwidth", "clip") if name != study.dial.name]
    return " and ".join(ex.setting_text(name, getattr(study.settings, name)) for name in names[:2])


def _findings(study: Breakdown, total: Floats, parts: dict[str, Floats], here: int | None) -> tuple[str, str]:
    def largest(stop: int) -> str:
        return _PARTS[max(parts, key=lambda part: parts[part][stop])][0].lower()

    def at(stop: int) -> str:
        return ex.setting_text(study.dial.name, study.dial.values[stop])

    best = int(np.argmin(total))
    # Without a truth, each value is held to its own baseline. The least error may then be where all is blurred away.
    if here is None:
        here = best if study.population else len(total) // 2
    if not any(errors[here] for errors in parts.values()):
        return f"Near {at(here)}, privacy changes nothing.", ""
    headline = f"Near {at(here)}, the largest part is {largest(here)}."
    if not study.population:
        return headline, "This is only the error that privacy adds. To choose a value, ask <b>Which settings?</b>"
    sides = [("below", largest(0), total[0]), ("above", largest(-1), total[-1])]
    finding = f"The error is least at <b>{at(best)}</b>."
    finding += "".join(
        f" Far {side} it, the trouble is {cause}." for side, cause, error in sides if error > 2 * total[best]
    )
    return headline, finding
