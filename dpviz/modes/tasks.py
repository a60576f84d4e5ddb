"""The one entry through which the library, the app and the command line run a task."""

from collections.abc import Callable, Sequence

from dpviz.errors import InputError
from dpviz.modes.bounds import Interval, estimate_box
from dpviz.modes.clustering import find_clusters
from dpviz.modes.recipes import find_modes
from dpviz.modes.regression.recipes import find_branches
from dpviz.modes.result import Result
from dpviz.modes.settings import Settings, Task
from dpviz.privacy.budget import Budget
from dpviz.privacy.curator import Curator
from dpviz.privacy.noise import Noise
from dpviz.privacy.rows import Rows

_TASKS: dict[Task, Callable[[Curator, Settings], Result]] = {
    "modes": find_modes,
    "regression": find_branches,
    "clusters": find_clusters,
}


def curator_for(rows: Rows, settings: Settings, noise: Noise) -> Curator:
    return Curator(rows, Budget(settings.epsilon, settings.delta), noise)


def check_columns(task: str, n_columns: int) -> None:
    if task == "regression" and n_columns != 2:
        raise InputError(f"Regression needs exactly two columns, x and then y, not {n_columns}.")


def run_task(task: Task, curator: Curator, settings: Settings, known: Sequence[Interval | None] = ()) -> Result:
    """Spend the curator's budget on `task`. Rows without a box first get one, around any bounds that are `known`."""
    check_columns(task, curator.n_columns)
    if not curator.has_box:
        curator.restrict(estimate_box(curator, settings, known))
    return _TASKS[task](curator, settings)
