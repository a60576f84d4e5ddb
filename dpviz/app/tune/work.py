"""A visitor's jobs, which outlast reruns and visits to other pages."""

from collections.abc import Sequence
from functools import lru_cache

import streamlit as st

from dpviz.app.experiment import DataChoice
from dpviz.app.session import lab_for, own_data
from dpviz.errors import InputError
from dpviz.study.tuning.jobs import Job, Logbook, Study
from dpviz.study.tuning.pool import POOL
from dpviz.study.tuning.trials import Bench, Source

Wish = tuple[DataChoice, Study]

_SHARED_LOGBOOKS = 8
_FIRST_LOOK_SECONDS = 0.12


def logbook_for(data: DataChoice) -> Logbook:
    """Visitors share the runs on public data, so a class computes each sweep once. Their own data stays theirs."""
    forget_removed_data()
    held: dict[DataChoice, Logbook] = st.session_state["logbooks"]
    if data.is_own and data not in held:
        held[data] = _new_logbook(data)
    return held[data] if data.is_own else _shared_logbook(data)


def forget_removed_data() -> None:
    """Let go of the runs on an upload or a stand-in that is gone. The workers then drop their copies of its rows."""

    def is_gone(data: DataChoice) -> bool:
        return data.is_own and own_data(data.key) != data

    # In place, because Streamlit keeps a replaced value until the next run.
    logbooks: dict[DataChoice, Logbook] = st.session_state.setdefault("logbooks", {})
    for data in list(filter(is_gone, logbooks)):
        del logbooks[data]
    jobs: dict[Wish, Job] = st.session_state.get("jobs", {})
    for wish in [wish for wish in jobs if is_gone(wish[0])]:
        POOL.withdraw(jobs.pop(wish))


def jobs_for(wishes: Sequence[Wish]) -> list[Job]:
    """The visitor's one set of jobs: those of the last question stop. Call it again to keep them going."""
    old: dict[Wish, Job] = st.session_state.get("jobs", {})
    jobs = {wish: old.get(wish) or Job(logbook_for(wish[0]), wish[1]) for wish in wishes}
    if jobs.keys() != old.keys():
        st.session_state["jobs"], st.session_state["jobs stopped"] = jobs, False
        for wish in old.keys() - jobs.keys():
            old[wish].stop()
        jobs[wishes[0]].work_here(_FIRST_LOOK_SECONDS)  # so that the first picture waits for no worker to start
    for job in jobs.values():
        if not job.error and not is_stopped():
            POOL.submit(job)
    return [jobs[wish] for wish in wishes]


def is_stopped() -> bool:
    return bool(st.session_state.get("jobs stopped"))


def progress_row(jobs: Sequence[Job]) -> bool:
    """Shows how far the jobs are, with a button to stop or go on, and returns whether they are still running."""
    error = next((job.error for job in jobs if job.error), None)
    is_finished = all(job.is_finished for job in jobs)
    done, wanted = map(sum, zip(*(job.progress for job in jobs), strict=True))
    is_running = not (is_finished or error or is_stopped())
    with st.container(key="progress", horizontal=True, vertical_alignment="center", gap="small"):
        if is_finished:
            st.caption(f"From {done:,} simulated runs.")
            return False
        st.progress(done / wanted, f"{done:,} of {wanted:,} runs" + ", stopped" * (not is_running))
        label, icon = ("Stop", "stop") if is_running else ("Go on", "play_arrow")
        st.button(label, icon=f":material/{icon}:", key=label, on_click=_switch, args=(jobs, is_running))
    if isinstance(error, InputError):
        raise error
    if error:  # its own text could quote a row
        st.error(f"A run failed with {type(error).__name__}. The runs so far are kept.")
    return is_running


def _switch(jobs: Sequence[Job], stop: bool) -> None:
    st.session_state["jobs stopped"] = stop
    for job in jobs:
        job.stop() if stop else job.resume()


def _new_logbook(data: DataChoice) -> Logbook:
    lab = lab_for(data)
    simulator = data.key if lab.dataset.origin == "simulated" else None
    return Logbook(Bench(Source(lab.dataset, simulator, data.parameters), lab))


_shared_logbook = lru_cache(_SHARED_LOGBOOKS)(_new_logbook)
