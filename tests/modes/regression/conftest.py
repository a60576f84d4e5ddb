import pytest

from dpviz.modes.settings import Settings
from dpviz.modes.tasks import curator_for, run_task
from dpviz.privacy.box import Box
from dpviz.privacy.noise import SimulatedNoise
from dpviz.privacy.rows import Rows


@pytest.fixture
def fit():
    """A seeded regression on a data set, or on other `values` in its box."""

    def run(data, values=None, noise=None, **settings):
        chosen = Settings(**settings)
        rows = Rows(data.values if values is None else values, Box.of((data.low, data.high), 2))
        return run_task("regression", curator_for(rows, chosen, noise or SimulatedNoise(7)), chosen)

    return run
