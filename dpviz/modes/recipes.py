"""Finding modes with the recipe that the settings name."""

from dpviz import limits
from dpviz.modes.auto.recipe import grid_recipe
from dpviz.modes.paper import paper_recipe
from dpviz.modes.result import ModeResult
from dpviz.modes.settings import Settings
from dpviz.privacy.curator import Curator


def find_modes(curator: Curator, settings: Settings) -> ModeResult:
    """Spend what is left of the curator's budget."""
    if settings.recipe == "auto" and curator.n_columns <= limits.MAX_GRID_COLUMNS:
        return grid_recipe(curator, settings)
    return paper_recipe(curator, settings)
