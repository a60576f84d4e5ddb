"""Explore's sliders: the four in view, those folded away, and a simulator's own."""

from dataclasses import replace
from typing import Any

import numpy as np

from dpviz.app.experiment import DataChoice
from dpviz.app.session import held_experiment, lab_for, set_experiment
from dpviz.arrays import Floats
from dpviz.charts.slider import Slider, epsilon_slider, log_stops
from dpviz.charts.wording import short_number
from dpviz.data.catalogue import CATALOGUE
from dpviz.kernels import KERNEL_ORDERS
from dpviz.modes.result import DROPPED
from dpviz.study.diagnosis import diagnose
from dpviz.study.outcome import Outcome

_BANDWIDTH_SHARES = log_stops(0.005, 0.5)  # of each side of the bounds
_CLIPS = log_stops(0.02, 5)
_DELTAS = (0, *(float(f"1e{power}") for power in range(-12, -2)))
_COUNTS = (*range(1, 21), 25, 30, 40, 50, 60)


def main_sliders(outcome: Outcome) -> list[Slider]:
    settings, chosen, widths = outcome.settings, outcome.private.chosen, outcome.lab.box.widths
    shape = _bandwidth_shape(outcome)
    share = float(np.mean(chosen.bandwidth / shape))
    sliders = [
        epsilon_slider(settings.epsilon),
        Slider(
            "bandwidth",
            "Bandwidth",
            _BANDWIDTH_SHARES,
            "auto" if settings.bandwidth == "auto" else share,
            share,
            lambda share: _bandwidth_text(share * shape, widths),
            ("sharp", "smooth"),
            "How far around itself each start looks, in the data's units.",
        ),
        Slider(
            "kernel_order",
            "Kernel order",
            KERNEL_ORDERS,
            settings.kernel_order,
            ends=("less noise", "less bias"),
            help="A higher order follows a skewed peak more closely, and magnifies noise.",
        ),
        Slider(
            "clip",
            "Clip bound",
            _CLIPS,
            settings.clip,
            chosen.clip,
            short_number,
            ("cuts more pull", "needs more noise"),
            "The longest pull that one person may have on a step. The noise grows with it.",
        ),
    ]
    return _with_suggestion(sliders, outcome)


def folded_sliders(outcome: Outcome) -> list[Slider]:
    settings, chosen = outcome.settings, outcome.private.chosen
    shares = tuple(percent / 100 for percent in range(5, 100, 5))
    found = len(outcome.score.is_real) if outcome.task != "regression" else len(set(outcome.private.fates) - {DROPPED})
    sliders = [
        Slider("delta", "δ", _DELTAS, settings.delta, help="The allowance for ε's promise to fail. 0 is pure privacy."),
        Slider("steps", "Steps", _COUNTS, settings.steps, chosen.steps, help="More steps share the same budget."),
        Slider("n_starts", "Starts", _COUNTS, settings.n_starts, chosen.n_starts, help="The most points that climb."),
        Slider(
            "start_share", "Budget split", shares, settings.start_share, chosen.start_share, "{:.0%} on starts".format
        ),
        Slider("n_modes", "Number of modes", _COUNTS, settings.n_modes or "auto", found, help="If it is public."),
    ]
    if chosen.suppression_radius is not None:
        radii = tuple(quarters / 4 for quarters in range(25))
        radius, taken = settings.suppression_radius, chosen.suppression_radius
        sliders.append(Slider("suppression_radius", "Suppression", radii, radius, taken, "{:.2g} bandwidths".format))
    return _with_suggestion(sliders, outcome)


def data_sliders(data: DataChoice) -> list[Slider]:
    sliders, values = [], dict(data.parameters)
    for parameter in () if data.is_own else CATALOGUE[data.key].parameters:
        low, high, step = parameter.low, parameter.high, parameter.step
        even = (round(low + step * count, 9) for count in range(int((high - low) / step + 1e-9) + 1))
        stops = log_stops(low, high)[::2] if high > 1000 * low > 0 else tuple(even)
        value, title = values.get(parameter.name, parameter.default), parameter.label.partition(",")[0]
        sliders.append(Slider(parameter.name, title, stops, value, label="{:,.7g}".format, help=parameter.label))
    return sliders


def move_settings(outcome: Outcome, changes: dict[str, Any]) -> None:
    if changes.get("bandwidth", "auto") != "auto":
        lengths = changes["bandwidth"] * _bandwidth_shape(outcome)
        rounded = tuple(float(f"{length:.3g}") for length in lengths)
        changes["bandwidth"] = rounded[0] if len(set(rounded)) == 1 else rounded
    if changes.get("n_modes") == "auto":
        changes["n_modes"] = None
    experiment = held_experiment()
    if lab_for(experiment.data).dataset.columns != outcome.lab.dataset.columns:
        changes.pop("bandwidth", None)  # it is in the units of data that has since been replaced
    set_experiment(experiment.with_settings(**changes))


def move_data(changes: dict[str, Any]) -> None:
    experiment = held_experiment()
    set_experiment(replace(experiment, data=experiment.data.with_parameters(**changes)))


def _with_suggestion(sliders: list[Slider], outcome: Outcome) -> list[Slider]:
    diagnosis = diagnose(outcome)
    return [replace(s, is_suggested=True) if diagnosis and diagnosis.control == s.name else s for s in sliders]


def _bandwidth_shape(outcome: Outcome) -> Floats:
    """The bandwidth at a share of 1. One slider scales all columns, in the proportions that they have now."""
    widths = outcome.lab.box.widths
    shares = outcome.private.chosen.bandwidth / widths
    return widths if np.allclose(shares, shares.mean(), rtol=0.02) else np.asarray(widths * shares / shares.mean())


def _bandwidth_text(lengths: Floats, widths: Floats) -> str:
    if lengths.max() < 1.02 * lengths.min():
        return short_number(lengths[0])
    if len(lengths) == 2:
        return " × ".join(map(short_number, lengths))
    return f"{short_number(100 * float(np.mean(lengths / widths)))}% of range"
