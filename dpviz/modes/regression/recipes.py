"""Finding branches with the recipe that the settings name."""

from dpviz.errors import InputError
from dpviz.modes.regression.auto import auto_branches
from dpviz.modes.regression.paper import paper_branches
from dpviz.modes.regression.result import BranchResult
from dpviz.modes.settings import Settings
from dpviz.privacy.curator import Curator


def find_branches(curator: Curator, settings: Settings) -> BranchResult:
    """Spend what is left of the curator's budget. Its rows are (x, y)."""
    if curator.n_columns != 2:
        raise InputError(f"Regression needs exactly two columns, x and then y, not {curator.n_columns}.")
    return (paper_branches if settings.recipe == "paper" else auto_branches)(curator, settings)
