"""Python that repeats one simulated run exactly."""

from collections.abc import Mapping

from dpviz.data.dataset import Dataset
from dpviz.modes.settings import Settings, Task

SETTINGS_FILE = "dpviz-settings.json"

# The estimator, its rows, and what it found.
_FITS = {
    "modes": ("PrivateMeanShift", "rows", "model.modes_"),
    "clusters": ("PrivateModeClustering", "rows", "model.cluster_centers_"),
    "regression": ("PrivateModalRegression", "rows[:, :1], rows[:, 1]", "model.result_.table()"),
}


def catalogue_snippet(
    key: str, parameters: Mapping[str, float], dataset: Dataset, task: Task, settings: Settings, seed: int
) -> str:
    usual = vars(Settings())
    arguments = [f"{name}={v!r}" for name, v in vars(settings).items() if name == "epsilon" or v != usual[name]]
    loading = "".join(f", {name}={value!r}" for name, value in parameters.items())
    lines = ["from dpviz.data.catalogue import load", "", f'rows = load("{key}"{loading}).values']
    return _script([], lines, task, [*arguments, f"bounds=({dataset.low.tolist()}, {dataset.high.tolist()})"], seed)


def own_data_snippet(task: Task, seed: int) -> str:
    """Holds nothing of the rows: no name, no bound, and none of the settings that were tuned on them."""
    lines = [
        "from dpviz.data.reading import read_table",
        "from dpviz.modes.settings_file import read_settings",
        "",
        "# Fill in FILE, COLUMNS, LOW and HIGH,",
        "# and save the settings file beside this script.",
        "rows = read_table(Path(FILE), COLUMNS, strict=False).values",
        f'settings = read_settings(Path("{SETTINGS_FILE}")).settings',
    ]
    return _script(["from pathlib import Path", ""], lines, task, ["**vars(settings)", "bounds=(LOW, HIGH)"], seed)


def _script(first: list[str], loading: list[str], task: Task, arguments: list[str], seed: int) -> str:
    estimator, rows, found = _FITS[task]
    lines = [
        *first,
        f"from dpviz import {estimator}",
        *loading,
        f"model = {estimator}(",
        *(f"    {argument}," for argument in arguments),
        f"    random_state={seed},  # seeded, and so not private",
        f").fit({rows})",
        f"print({found})",
    ]
    return "\n".join(lines) + "\n"
