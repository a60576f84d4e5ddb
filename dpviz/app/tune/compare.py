"""Pinned runs side by side, each with how its settings fare under other noise."""

from dataclasses import replace

import streamlit as st

from dpviz.app.experiment import Experiment
from dpviz.app.session import lab_for, open_in_explore
from dpviz.app.shell import input_errors_shown
from dpviz.app.stage import stage
from dpviz.app.tune.answer import chart, csv_button
from dpviz.app.tune.pins import MOST_PINS, pin_button, pinned
from dpviz.app.tune.work import jobs_for, logbook_for, progress_row
from dpviz.charts.escaping import html_text
from dpviz.charts.run_scene import run_scene
from dpviz.charts.tuning.comparison import comparison_exhibit
from dpviz.charts.tuning.exhibit import RECIPES, setting_text
from dpviz.charts.wording import headline
from dpviz.modes.settings import Settings
from dpviz.study.outcome import Outcome
from dpviz.study.tuning.sweeps import Sweep

_RUNS = 30
_LETTERS = "ABCD"


def compare(current: Experiment) -> None:
    """The pins, then the current run. One run alone is shown beside the other recipe."""
    runs = list(dict.fromkeys([*pinned(), current]))[:MOST_PINS]
    if len(runs) == 1:
        runs.append(current.with_settings(recipe="paper" if current.settings.recipe == "auto" else "auto"))
    with st.container(key="pinned"):
        columns = st.columns(max(len(runs), 3))
        for letter, run, column in zip(_LETTERS, runs, columns, strict=False):
            with column.container(gap=None):
                _card(letter, run, runs)
        if len(runs) < len(columns):
            columns[-1].html('<p class="room">Pin a run, change something in Explore, and come back.</p>')
    _spread(runs)


def _card(letter: str, run: Experiment, runs: list[Experiment]) -> None:
    outcome = Outcome.of(lab_for(run.data), run.task, run.settings, run.seed)
    scene = run_scene(outcome)
    panel = replace(scene.panels[0], title=f"{letter}. {headline(outcome)}")
    stage(replace(scene, panels=[panel], legend=[]), f"pinned {letter}")
    traits = [_traits(other) for other in runs]
    words = [
        html_text(trait) if all(trait in others for others in traits) else f"<b>{html_text(trait)}</b>"
        for trait in _traits(run)
    ]
    st.html(f'<p class="traits">{" · ".join(words)}</p>')
    with st.container(key=f"actions {letter}", horizontal=True, gap="small"):
        pin_button(run, f"pin {letter}")
        if st.button("Open", icon=":material/open_in_full:", type="tertiary", key=f"open {letter}"):
            open_in_explore(run)


def _traits(run: Experiment) -> list[str]:
    dataset = lab_for(run.data).dataset
    return [
        dataset.title,
        f"{len(dataset.values):,} rows",
        *settings_words(run),
        *[f"seed {run.seed}"] * bool(run.seed),
    ]


def settings_words(run: Experiment) -> list[str]:
    """The task, the recipe, ε, and whatever else differs from the defaults."""
    usual = vars(Settings()) | {"epsilon": None, "recipe": run.settings.recipe}
    changed = [setting_text(name, value) for name, value in vars(run.settings).items() if value != usual[name]]
    return [run.task, RECIPES[run.settings.recipe].lower(), *changed]


@st.fragment
def _spread(runs: list[Experiment]) -> None:
    with input_errors_shown():
        studies = [Sweep(r.task, r.settings, (), _RUNS, logbook_for(r.data).bench.source.has_truth) for r in runs]
        jobs = jobs_for([(run.data, study) for run, study in zip(runs, studies, strict=True)])
        rows = [(letter, study, job.readings) for letter, study, job in zip(_LETTERS, studies, jobs, strict=False)]
        with st.container(key="spread", horizontal=True, gap="large"):
            picture, side = st.container(key="figure"), st.container(width=310, gap="small")
        with side:
            st.html(
                '<div class="reading"><div>One run may be lucky, so each dot repeats it with other noise.</div></div>'
            )
            is_running = progress_row(jobs)
        with picture:
            chart(comparison_exhibit(rows), "compare", is_running)
        if not is_running:
            with side:
                csv_button("compare", [{"run": n} | r for n, study, read in rows for r in study.records(read)])
