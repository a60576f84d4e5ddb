"""Finding branches with the recipe that the settings name."""

from dpviz.modes.regression.auto import auto_branches
from dpviz.modes.regression.paper import paper_branches
from dpviz.modes.regression.result import BranchResult
from dpviz.modes.settings import Settings
from dpviz.privacy.curator import Curator


def find_branches(curator: Curator, settings: Settings) -> BranchResult:
    """Spend what is left of the curator's budget. Its rows are (x, y)."""
    return (paper_branches if settings.recipe == "paper" else auto_branches)(curator, settings)
