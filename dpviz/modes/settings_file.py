"""The settings file: a task, its settings, and the data that they were tuned on. See docs/formats.md."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, get_args

from dpviz import limits
from dpviz.data.dataset import Dataset, Origin
from dpviz.errors import InputError
from dpviz.modes.settings import Settings, Task

FORMAT, VERSION = "dpviz-settings", 1


@dataclass(frozen=True)
class TunedOn:
    origin: Origin
    title: str = ""
    columns: tuple[str, ...] = ()  # what a bandwidth's units and order refer to

    @classmethod
    def of(cls, dataset: Dataset) -> "TunedOn":
        """Of an upload nothing is recorded but the fact, because even its name may be sensitive."""
        return cls("upload") if dataset.origin == "upload" else cls(dataset.origin, dataset.title, dataset.columns)


@dataclass(frozen=True)
class SettingsFile:
    task: Task
    settings: Settings
    tuned_on: TunedOn

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "version": VERSION, **asdict(self)}, indent=2, ensure_ascii=False) + "\n"


def read_settings(source: Path | bytes) -> SettingsFile:
    document = _document(source)
    if document.get("version") != VERSION:
        raise InputError(f"This dpviz reads settings files of version {VERSION} only. Upgrade dpviz to read this one.")
    try:
        task, tuned_on = document["task"], TunedOn(**document["tuned_on"])
        settings = Settings(**document["settings"])
        columns = tuple(map(str, tuned_on.columns))
    except (KeyError, TypeError):
        raise InputError("The settings file lacks a field or has one that dpviz does not know.") from None
    if task not in get_args(Task):
        raise InputError(f"The settings file's task must be one of {', '.join(get_args(Task))}.")
    if tuned_on.origin not in get_args(Origin):
        raise InputError(f"The settings file's origin must be one of {', '.join(get_args(Origin))}.")
    return SettingsFile(task, settings, TunedOn(tuned_on.origin, str(tuned_on.title), columns))


def _document(source: Path | bytes) -> dict[str, Any]:
    if isinstance(source, Path):
        try:
            with source.open("rb") as file:
                source = file.read(limits.MAX_SETTINGS_BYTES + 1)
        except OSError as error:
            raise InputError(f"The settings file {error.filename} cannot be read: {error.strerror}.") from None
    if len(source) > limits.MAX_SETTINGS_BYTES:
        raise InputError(
            f"A settings file is at most {limits.MAX_SETTINGS_BYTES:,} bytes; this is another kind of file."
        )
    try:
        document = json.loads(source)
    except (ValueError, RecursionError):
        raise InputError("The settings file is not valid JSON. Download it again from the Tune page.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("This is not a dpviz settings file. The Tune page makes them.")
    return document
