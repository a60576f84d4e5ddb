"""The questions that a sweep answers: each draws its controls, and says what to run and how to show it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from dpviz.app.experiment import Experiment
from dpviz.app.tune.choices import choose
from dpviz.charts.tuning.breakdown import breakdown_exhibit
from dpviz.charts.tuning.curves import curves_exhibit
from dpviz.charts.tuning.exhibit import TITLES, Exhibit
from dpviz.charts.tuning.heat_map import MEASURES, heat_map_exhibit
from dpviz.charts.tuning.needs import need_exhibit
from dpviz.charts.tuning.rates import rates_exhibit
from dpviz.study.tuning.breakdown import Breakdown
from dpviz.study.tuning.dials import Dial, dial_for
from dpviz.study.tuning.needs import Need, Resource, fair_target
from dpviz.study.tuning.rates import Rates
from dpviz.study.tuning.sweeps import Curves, HeatMap, Sweep
from dpviz.study.tuning.trials import Bench, Readings

Changes = dict[str, Any]  # to the experiment's settings, or to its "n"

_RUNS, _CURVE_RUNS = 10, 20


@dataclass(frozen=True)
class Inquiry:
    study: Sweep | Breakdown | Need | Rates
    exhibit: Callable[[Readings], Exhibit]
    dials: Sequence[Dial] = ()  # what a clicked point's indices refer to
    advice: Callable[[Readings], Changes] = lambda _: {}


def cost(experiment: Experiment, bench: Bench) -> Inquiry:
    task, settings = experiment.task, experiment.settings
    dials = tuple(dial_for(name, bench, task, settings) for name in ("epsilon", "recipe"))
    study = Curves(task, settings, dials, _CURVE_RUNS, bench.source.has_truth)
    return Inquiry(study, partial(curves_exhibit, study), dials)


def which_settings(experiment: Experiment, bench: Bench) -> Inquiry:
    task, settings = experiment.task, experiment.settings
    across = _pick("Across", "x", TITLES, icon=":material/arrow_forward:")
    others = {name: title for name, title in TITLES.items() if name != across}
    up = _pick("Up", "y", _first("bandwidth", others), icon=":material/arrow_upward:")
    measures = {name: title for name, title in MEASURES.items() if name != "agreement" or task == "clusters"}
    measure = _pick("Colour", "measure", measures, icon=":material/palette:", width=260)
    dials = tuple(dial_for(name, bench, task, settings) for name in (across, up))
    study = HeatMap(task, settings, dials, _RUNS, bench.source.has_truth, bench.source.n)

    advice = partial(study.advice, measure=measure)

    return Inquiry(study, partial(heat_map_exhibit, study, measure=measure), dials, advice)


def error_parts(experiment: Experiment, bench: Bench) -> Inquiry:
    against = _pick("Against", "against", _first("bandwidth", TITLES), icon=":material/arrow_forward:")
    study = Breakdown.of(bench, experiment.task, experiment.settings, against, _RUNS)
    return Inquiry(study, partial(breakdown_exhibit, study), [study.dial])


def need(experiment: Experiment, bench: Bench) -> Inquiry:
    dataset, task = bench.source.dataset, experiment.task
    found = _pick("Find", "find", {"epsilon": "The smallest ε", "n": "The fewest rows"}, width=160)
    resource: Resource = "n" if found == "n" else "epsilon"
    st.markdown("for an error of at most", width="content")
    place = st.container(width=130)
    column = None
    if task != "regression" and len(dataset.columns) > 1 and dataset.origin != "simulated":
        # Real columns each have their own unit.
        names = {
            str(j): f"{'days ' * (name in dataset.date_columns)}in {name}" for j, name in enumerate(dataset.columns)
        }
        column = int(_pick("Column", "column", names))

    targets = st.session_state.setdefault("tune targets", {})
    subject = experiment.data, task, column
    if subject not in targets:
        targets[subject] = fair_target(bench, task, experiment.settings, column)
    key = f"tune target {hash(subject)}"
    st.session_state[key] = targets[subject]
    target = place.number_input(
        "Target error",
        min_value=float(1e-9 * bench.lab.box.widths.min()),
        max_value=float(bench.lab.box.widths.sum()),
        step=float(10 ** np.floor(np.log10(targets[subject]) - 0.3)),
        format="%g",
        key=key,
        on_change=lambda: targets.update({subject: st.session_state[key]}),
        label_visibility="collapsed",
    )
    study = Need.of(bench.source, task, experiment.settings, resource, target, column)

    def advice(readings: Readings) -> Changes:
        rung = study.search(readings).rung
        return {} if rung is None or (resource == "n" and not study.has_truth) else {resource: study.ladder[rung]}

    return Inquiry(study, partial(need_exhibit, study, n=bench.source.n), advice=advice)


def theory(experiment: Experiment, bench: Bench) -> Inquiry:
    own = "Bandwidth chosen by the recipe" if experiment.settings.bandwidth == "auto" else "Bandwidth held at yours"
    rule = _pick("Bandwidth rule", "rule", {"own": own, "theory": "Bandwidth shrinks as in theory"}, width=280)
    study = Rates.of(bench, experiment.task, experiment.settings, _RUNS, by_theory=rule == "theory")
    return Inquiry(study, partial(rates_exhibit, study))


def _pick(label: str, name: str, options: dict[str, str], width: int = 200, **more: Any) -> str:
    return choose(st.selectbox, label, name, options, width=width, label_visibility="collapsed", **more)


def _first(name: str, options: dict[str, str]) -> dict[str, str]:
    return dict(sorted(options.items(), key=lambda option: option[0] != name))
