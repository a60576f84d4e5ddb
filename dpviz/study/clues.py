"""The numbers that an attacker reads off one run: its likelihood ratios, and summaries of every published field."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields, is_dataclass

import numpy as np
from scipy.spatial.distance import cdist

from dpviz.arrays import Floats
from dpviz.study.attack import Round

LIKELIHOOD = "likelihood ratio"


def clues(run: Round, person: Floats) -> dict[str, float]:
    """The likelihood ratio sees all that the curator's answers give away; the rest, whatever went around it."""
    found = {LIKELIHOOD: run.loss, "refusal": float(run.result is None)}
    found |= {f"{LIKELIHOOD}, {mechanism} answers": loss for mechanism, loss in run.losses.items()}
    published = defaultdict(list)
    for name, values in _numbers(run.result, "result"):
        published[name].append(values)
    for name, arrays in published.items():
        found[f"size of {name}"] = sum(array.size for array in arrays)
        found[f"sum of {name}"] = sum(float(array.sum()) for array in arrays)
        if points := [a.reshape(-1, a.shape[-1]) for a in arrays if a.ndim > 1 and a.shape[-1] == person.shape[1]]:
            found[f"distance to {name}"] = cdist(np.concatenate(points), person[:1]).min(initial=np.inf)
    return found


def _numbers(value: object, name: str) -> Iterator[tuple[str, Floats]]:
    if is_dataclass(value):
        for field in fields(value):
            yield from _numbers(getattr(value, field.name), f"{name}.{field.name}")
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _numbers(item, name)
    elif isinstance(value, np.ndarray | np.number | int | float):
        yield name, np.asarray(value, dtype=np.float64)
