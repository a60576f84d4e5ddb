"""Find the modes of data under differential privacy."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dpviz.estimators import PrivateMeanShift, PrivateModalRegression, PrivateModeClustering
    from dpviz.reports.sweep import sweep

__all__ = ["PrivateMeanShift", "PrivateModalRegression", "PrivateModeClustering", "sweep"]


def __getattr__(name: str) -> object:
    # scikit-learn takes a second to import, and neither the app nor the command line needs it to start.
    if name in __all__:
        return getattr(import_module("dpviz.reports.sweep" if name == "sweep" else "dpviz.estimators"), name)
    raise AttributeError(f"module 'dpviz' has no attribute {name!r}")
