"""The parameters and the fitting steps that the three estimators share."""

from collections.abc import Callable
from dataclasses import fields
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from dpviz.arrays import Floats
from dpviz.errors import InputError
from dpviz.estimators.inputs import as_numbers, as_table
from dpviz.modes.result import Result
from dpviz.modes.settings import Auto, Recipe, Settings, Task
from dpviz.modes.tasks import curator_for, run_task
from dpviz.privacy.box import Bounds, Box
from dpviz.privacy.noise import Seed, noise_for
from dpviz.privacy.rows import Rows

RandomState = int | np.random.Generator | np.random.RandomState | None


class PrivateEstimator(BaseEstimator):  # type: ignore[misc]
    """See `PrivateMeanShift` for the parameters."""

    def __init__(
        self,
        *,
        epsilon: float = 1.0,
        delta: float = 1e-6,
        bounds: Bounds | None = None,
        recipe: Recipe = "auto",
        bandwidth: ArrayLike | Auto = "auto",
        kernel_order: int = 2,
        clip: float | Auto = "auto",
        n_modes: int | None = None,
        steps: int | Auto = "auto",
        step_size: float | Auto = "auto",
        n_starts: int | Auto = "auto",
        suppression_radius: float | Auto = "auto",
        start_share: float | Auto = "auto",
        random_state: RandomState = None,
    ) -> None:
        self.epsilon = epsilon
        self.delta = delta
        self.bounds = bounds
        self.recipe = recipe
        self.bandwidth = bandwidth
        self.kernel_order = kernel_order
        self.clip = clip
        self.n_modes = n_modes
        self.steps = steps
        self.step_size = step_size
        self.n_starts = n_starts
        self.suppression_radius = suppression_radius
        self.start_share = start_share
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.non_deterministic = self.random_state is None
        return tags

    def _run(
        self, task: Task, read: Callable[[], Floats], groups: ArrayLike | None, sample_weight: ArrayLike | None
    ) -> Result:
        """Check the parameters, only then `read` the table, and keep nothing but what the run releases."""
        settings = Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})
        noise = noise_for(_seed(self.random_state))
        if self.bounds is not None:  # scalar bounds stretch to fit the bandwidth until the columns are known
            given = Box.of(self.bounds)
            settings.unit_bandwidth(given if given.n_columns > 1 else Box.of(self.bounds, np.size(settings.bandwidth)))

        table = read()
        box = None if self.bounds is None else Box.of(self.bounds, table.shape[1])
        if box is not None:
            settings.unit_bandwidth(box)
        counts = None if sample_weight is None else as_numbers(sample_weight, "sample_weight")
        result = run_task(task, curator_for(Rows(table, box, groups=groups, counts=counts), settings, noise), settings)

        self.result_ = result
        self.bounds_ = result.box.low, result.box.high
        self.starts_, self.trajectories_ = result.starts, result.trajectories
        self.bandwidth_ = result.chosen.bandwidth
        self.epsilon_spent_, self.delta_spent_ = result.spending.epsilon, result.spending.delta
        self.is_simulation_ = result.is_simulation
        return result

    def _table(self, X: ArrayLike, *, fitting: bool) -> Floats:
        """X as floats. Its column names are recorded when `fitting`, and checked otherwise."""
        if not fitting:
            check_is_fitted(self, "result_")
        table = as_table(X)
        validate_data(self, X if hasattr(X, "columns") else table, reset=fitting, skip_check_array=True)
        return table


def _seed(random_state: object) -> Seed | None:
    match random_state:
        case None | np.random.Generator():
            return random_state
        case np.random.RandomState():
            return int(random_state.randint(2**31))
        case Integral() if not isinstance(random_state, bool) and int(random_state) >= 0:
            return int(random_state)
    raise InputError(
        f"random_state must be None, a whole number from 0 up, or a NumPy generator, not {random_state!r}."
    )
