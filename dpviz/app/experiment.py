"""An experiment: which data, task, settings and noise. It is hashable, and has a form for URLs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, cast, get_args

from dpviz.data.catalogue import CATALOGUE, entries_for
from dpviz.errors import InputError
from dpviz.limits import MAX_COLUMNS
from dpviz.modes.settings import Settings, Task

OWN_DATA = ("upload", "stand-in")  # keys of data that lives in one visitor's session
_SETTINGS = tuple(setting.name for setting in fields(Settings))
_PARAMETERS = tuple(dict.fromkeys(parameter.name for entry in CATALOGUE.values() for parameter in entry.parameters))
QUERY_KEYS = ("data", *_PARAMETERS, "task", *_SETTINGS, "seed")

_MOST_SEED = 2**32 - 1
_LONGEST_VALUE = 25 * MAX_COLUMNS  # a bandwidth for every column


@dataclass(frozen=True)
class DataChoice:
    key: str = "corners"  # in the catalogue or in OWN_DATA
    parameters: tuple[tuple[str, float], ...] = ()  # a simulator's, where they are not its defaults
    version: str = ""  # tells one upload from the next

    @property
    def is_own(self) -> bool:
        return self.key in OWN_DATA

    def with_parameters(self, **values: float) -> "DataChoice":
        """Parameters that the data set lacks are ignored."""
        wanted = dict(self.parameters) | values
        known = () if self.is_own else CATALOGUE[self.key].parameters
        checked = ((p, p.checked(wanted[p.name])) for p in known if p.name in wanted)
        return replace(self, parameters=tuple((p.name, value) for p, value in checked if value != p.default))


@dataclass(frozen=True)
class Experiment:
    data: DataChoice = field(default_factory=DataChoice)
    task: Task = "modes"
    settings: Settings = field(default_factory=Settings)
    seed: int = 0  # of the noise; the rows do not change with it

    def with_settings(self, **changes: Any) -> "Experiment":
        return replace(self, settings=replace(self.settings, **changes))

    def with_data(self, data: DataChoice) -> "Experiment":
        """Settings that suited the old data start afresh, and none that was tuned on an upload outlives it."""
        old = self.settings
        if self.data.key == "upload" and data.key != "upload":
            return replace(self, data=data, settings=Settings())
        return replace(self, data=data, settings=Settings(old.epsilon, old.delta, old.recipe))

    def query(self) -> dict[str, str]:
        """The URL's parameters: whatever differs from the defaults."""
        defaults = vars(Settings())
        values = {name: value for name, value in vars(self.settings).items() if value != defaults[name]}
        if self.data.key == "upload":
            values = {}  # a bandwidth follows someone's extreme values, and a tuned setting follows the rows
        values = {"data": self.data.key, **dict(self.data.parameters), "task": self.task, **values, "seed": self.seed}
        usual = {"data": DataChoice().key, "task": "modes", "seed": 0}
        return {name: _text(value) for name, value in values.items() if value != usual.get(name)}

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> "Experiment":
        """Raises InputError for a value that cannot be used. Parameters that are not in QUERY_KEYS are ignored."""
        values = {name: _value(name, query[name]) for name in QUERY_KEYS if name in query}
        task = values.get("task", "modes")
        if task not in get_args(Task):
            raise InputError("task must be modes, clusters or regression.")
        key = values.get("data", DataChoice().key if task == "modes" else entries_for(task)[0].key)
        if key not in CATALOGUE and key not in OWN_DATA:
            raise InputError(f"data must be one of {', '.join(CATALOGUE)}.")
        if key in CATALOGUE and task not in CATALOGUE[key].tasks:
            if "task" in values:
                raise InputError(f"The data set {key} does not suit the task {task}.")
            task = CATALOGUE[key].tasks[0]
        seed = values.get("seed", 0)
        if not (isinstance(seed, int) and 0 <= seed <= _MOST_SEED):
            raise InputError(f"seed must be a whole number from 0 to {_MOST_SEED}.")
        data = DataChoice(key).with_parameters(**{name: values[name] for name in _PARAMETERS if name in values})
        settings = Settings(**{name: values[name] for name in _SETTINGS if name in values})
        return cls(data, cast(Task, task), settings, seed)


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_text, value)) + "," * (len(value) == 1)
    return str(value).removesuffix(".0")


def _value(name: str, text: str) -> Any:
    if len(text) > (_LONGEST_VALUE if name == "bandwidth" else 32):
        raise InputError(f"{name} is too long.")
    if name == "bandwidth" and "," in text:
        return tuple(_value("each bandwidth", part) for part in text.removesuffix(",").split(","))
    try:
        number = float(text)
    except ValueError:
        return text
    return int(number) if number.is_integer() and abs(number) <= _MOST_SEED else number
