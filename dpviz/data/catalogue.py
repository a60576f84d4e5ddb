"""Every data set that comes with dpviz, simulated or real, by key."""

from dpviz.data import bundled, simulated_branches, simulated_bumps, simulated_clinic
from dpviz.data.dataset import Dataset
from dpviz.data.entry import Entry
from dpviz.errors import InputError

_SOURCES = (simulated_bumps, simulated_clinic, simulated_branches, bundled)
CATALOGUE: dict[str, Entry] = {entry.key: entry for source in _SOURCES for entry in source.ENTRIES}


def entries_for(task: str) -> list[Entry]:
    """The data sets that suit a task, simulators first; the first is a good default."""
    return [entry for entry in CATALOGUE.values() if task in entry.tasks]


def load(
    key: str, *, seed: int = 0, n: int | None = None, bumps: int | None = None, separation: float | None = None
) -> Dataset:
    """Draw or read a data set. A parameter that it does not have is ignored."""
    if key not in CATALOGUE:
        raise InputError(f"There is no data set {key!r}. Choose from {', '.join(CATALOGUE)}.")
    return CATALOGUE[key].load(seed, n=n, bumps=bumps, separation=separation)
