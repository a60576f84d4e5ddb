"""Sweeps for notebooks: a data frame of runs and a Plotly figure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from math import inf, prod
from numbers import Integral
from typing import Any, get_args

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from dpviz import limits
from dpviz.charts.tuning.curves import curves_exhibit
from dpviz.charts.tuning.heat_map import heat_map_exhibit
from dpviz.data.catalogue import CATALOGUE, load
from dpviz.data.dataset import Dataset
from dpviz.errors import InputError
from dpviz.estimators.inputs import as_table
from dpviz.modes.settings import Settings, Task
from dpviz.privacy.box import Bounds, Box
from dpviz.study.tuning.dials import NAMES, Dial, dial_for
from dpviz.study.tuning.jobs import Job, Logbook
from dpviz.study.tuning.pool import POOL
from dpviz.study.tuning.sweeps import Curves, HeatMap
from dpviz.study.tuning.trials import Bench, Source

_SWEPT = (*NAMES, "recipe")


def sweep(
    data: str | ArrayLike,
    over: str | Sequence[str] | Mapping[str, Iterable[Any] | None] = ("epsilon", "recipe"),
    *,
    task: Task = "modes",
    bounds: Bounds | None = None,
    n: int | None = None,
    runs: int = 10,
    parallel: bool = True,
    **settings: Any,
) -> tuple[pd.DataFrame, go.Figure]:
    """Simulate many private runs over one or two settings. Nothing that it returns is private.

    Parameters
    ----------
    data : str, or array or data frame of shape (n_rows, n_columns)
        The key of a data set that comes with dpviz, or rows. For regression the two columns are x, then y.
    over : one or two names, or a dict from each name to its values
        Of "epsilon", "bandwidth", "kernel_order", "clip", "steps", "n", "start_share" and "recipe".
        Without values, dpviz picks some that suit the data.
    task : "modes", "clusters" or "regression"
    bounds : (low, high)
        Required with rows, as in the estimators.
    n : int or None
        The number of rows to draw from a simulator.
    runs : int
        Runs for each combination, with the seeds 0, 1, 2 and so on.
    parallel : bool
        Whether to use a process on each core.
    **settings
        The estimators' other parameters, which stay fixed.

    Returns
    -------
    frame : pandas.DataFrame
        A row for each run: the swept settings, `seed`, `error`, `succeeded`, `missed` and `spurious`.
    figure : plotly.graph_objects.Figure
        Curves for one setting, or one beside "recipe"; otherwise a heat map.

    Examples
    --------
    >>> frame, figure = sweep("corners", {"epsilon": [0.01, 1]}, runs=3, parallel=False)
    >>> frame.groupby("epsilon")["succeeded"].mean().tolist()
    [0.0, 1.0]
    """
    if unknown := set(settings) - {field.name for field in fields(Settings)}:
        raise InputError(f"sweep has no parameter {min(unknown)!r}.")
    fixed, wanted = Settings(**settings), _wanted(over)
    bench = Bench(_source(data, task, bounds, n))
    dials = tuple(
        dial_for(name, bench, task, fixed) if values is None else _dial(name, values, bench.source)
        for name, values in sorted(wanted.items(), key=lambda item: item[0] == "recipe")
    )
    most = limits.MAX_SWEEP_RUNS // prod(len(dial.values) for dial in dials)
    if not isinstance(runs, Integral) or not 1 <= runs <= most:
        raise InputError(f"runs must be a whole number from 1, and a sweep at most {limits.MAX_SWEEP_RUNS:,} in all.")

    common = task, fixed, dials, int(runs), bench.source.has_truth
    study = Curves(*common) if dials[-1].name == "recipe" or len(dials) == 1 else HeatMap(*common, bench.source.n)
    job = Job(Logbook(bench), study)
    while not (parallel or job.is_finished or job.error):
        job.work_here(inf)
    POOL.finish(job)
    readings = job.readings
    exhibit = curves_exhibit(study, readings) if isinstance(study, Curves) else heat_map_exhibit(study, readings)
    return pd.DataFrame(study.records(readings)), go.Figure(exhibit.figure())


def _wanted(over: str | Sequence[str] | Mapping[str, Iterable[Any] | None]) -> dict[str, Iterable[Any] | None]:
    wanted = dict(over) if isinstance(over, Mapping) else dict.fromkeys([over] if isinstance(over, str) else over)
    if not 1 <= len(wanted) <= 2 or not set(wanted) <= set(_SWEPT):
        raise InputError(f"over must name one or two of {', '.join(_SWEPT)}.")
    return wanted


def _dial(name: str, values: Iterable[Any], source: Source) -> Dial:
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    if not listed or (name != "recipe" and any(isinstance(value, str) for value in listed)):
        raise InputError(f"The values of {name} must be a list of {'names' if name == 'recipe' else 'numbers'}.")
    if name != "n":
        return Dial(name, tuple(dict.fromkeys(getattr(Settings(**{name: value}), name) for value in listed)))
    low, high = limits.SIMULATED_ROWS_RANGE if source.simulator else (1, source.n)
    if not all(isinstance(value, Integral) and low <= int(value) <= high for value in listed):
        raise InputError(f"Each n must be a whole number from {low:,} to {high:,}.")
    return Dial(name, tuple(dict.fromkeys(map(int, listed))))


def _source(data: str | ArrayLike, task: Task, bounds: Bounds | None, n: int | None) -> Source:
    if task not in get_args(Task):
        raise InputError(f"task must be one of {', '.join(get_args(Task))}.")
    if n is not None and not (isinstance(data, str) and load(data).origin == "simulated"):
        raise InputError("n is for simulators. To try parts of real rows, sweep over n.")
    if isinstance(data, str):
        dataset = load(data, n=n)
        if bounds is not None:
            raise InputError(f"The data set {data} has its own bounds.")
        if task not in CATALOGUE[data].tasks:
            raise InputError(f"The data set {data} suits task={CATALOGUE[data].tasks[0]!r}, not {task!r}.")
        return Source(dataset, data if dataset.origin == "simulated" else None)
    table = as_table(data)
    if bounds is None:
        raise InputError("A sweep on your own rows needs bounds=(low, high).")
    if task == "regression" and table.shape[1] != 2:
        raise InputError("Regression needs exactly two columns: x, then y.")
    box = Box.of(bounds, table.shape[1])
    return Source(Dataset("", "upload", tuple(map(str, np.arange(table.shape[1]))), table, box.low, box.high))
