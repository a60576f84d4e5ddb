"""The part of Explore that a slider redraws: the run, the stage and the words."""

from dataclasses import dataclass, field, replace
from functools import partial
from time import monotonic

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dpviz.app.experiment import Experiment
from dpviz.app.explore import controls
from dpviz.app.explore.display import Display
from dpviz.app.explore.effort import check_effort
from dpviz.app.explore.share import upload_is_public
from dpviz.app.explore.verdict import verdict
from dpviz.app.session import current_experiment, lab_for, set_experiment
from dpviz.app.shell import input_errors_shown
from dpviz.app.sliders import is_dragging, live_sliders
from dpviz.app.stage import stage
from dpviz.charts.escaping import html_text, markdown_text
from dpviz.charts.run_scene import run_scene
from dpviz.charts.wording import one_sentence
from dpviz.errors import InputError
from dpviz.modes.result import Result
from dpviz.study.diagnosis import succeeded
from dpviz.study.outcome import Outcome

DRAWS = 30
_BATCH_SECONDS = 0.15  # a slider waits no longer than this for the overlay


@dataclass
class _Run:
    experiment: Experiment
    outcome: Outcome
    draws: list[Result] = field(default_factory=list)
    successes: int = 0


@st.fragment
def live_view(display: Display, folded: DeltaGenerator | None) -> None:
    """`folded` is where the other sliders go, when the visitor has opened it."""
    with input_errors_shown():
        # Streamlit pauses after each message. These go out during the fit, so that the stage need not wait behind them.
        row = st.container(key="scene", horizontal=True, gap="large")
        picture = row.container(key="picture", gap="xsmall")

        run = _run(current_experiment(), display)
        outcome, data = run.outcome, run.experiment.data
        scene = run_scene(outcome, display.columns, run.draws if display.shows_draws else ())
        move = partial(controls.move_settings, outcome)
        own = controls.data_sliders(data) if display.shows("data") and not display.is_presenting else []
        in_view = len(own) > 1  # the number of rows alone is folded away

        with picture:
            unfinished = display.shows_draws and len(run.draws) < DRAWS and not is_dragging()
            stage(replace(scene, savable=scene.savable or upload_is_public(data)), "stage", unfinished=unfinished)
            wanted = [s for s in controls.main_sliders(outcome) if display.shows(s.name)]
            if display.is_presenting:
                st.html(f'<p class="sentence">{html_text(one_sentence(outcome))}</p>')
                wanted = [slider for slider in wanted if slider.name == "epsilon"]
            live_sliders("main sliders", wanted, move)
            if in_view:
                live_sliders("mixture", own, controls.move_data)
        if not display.is_presenting:
            note = f"<b>{run.successes} of {len(run.draws)}</b> other noise draws got it right."
            row.html(verdict(outcome, note if display.shows_draws and run.draws else ""), width=290)
        if folded:
            with folded:
                if own and not in_view:
                    live_sliders("data sliders", own, controls.move_data)
                live_sliders("folded sliders", controls.folded_sliders(outcome), move)


def _run(experiment: Experiment, display: Display) -> _Run:
    """A new experiment is drawn at once. The other noise draws follow a few at a time, while no slider moves."""
    run: _Run | None = st.session_state.get("run")
    if run is None or run.experiment != experiment:
        run = st.session_state["run"] = _start(experiment, run)
        return run
    lab, task, settings = run.outcome.lab, experiment.task, experiment.settings
    deadline = monotonic() + _BATCH_SECONDS
    while display.shows_draws and len(run.draws) < DRAWS and monotonic() < deadline:
        draw = Outcome.of(lab, task, settings, experiment.seed + 1 + len(run.draws))
        run.draws.append(replace(draw.private, density=None, queries=()))
        run.successes += succeeded(draw.score, task)
    return run


def _start(experiment: Experiment, last: _Run | None) -> _Run:
    """Refused settings give way to the last ones, or the defaults, so that there are still sliders to move."""
    lab = lab_for(experiment.data)
    try:
        check_effort(lab, experiment.settings)
        return _Run(experiment, Outcome.of(lab, experiment.task, experiment.settings, experiment.seed))
    except InputError as error:
        defaults = experiment.with_data(experiment.data)
        if experiment == defaults:
            raise
        st.toast(markdown_text(str(error)), duration="long")
    only_settings_moved = last and replace(last.experiment, settings=experiment.settings) == experiment
    run = last if last and only_settings_moved else _start(defaults, None)
    set_experiment(run.experiment)
    current_experiment()  # puts it in the URL
    return run
