"""Finding modes with the recipe that the settings name."""

from dpviz import limits
from dpviz.modes.auto.recipe import grid_recipe
from dpviz.modes.many_columns.recipe import many_columns_recipe
from dpviz.modes.paper import paper_recipe
from dpviz.modes.result import ModeResult
from dpviz.modes.settings import Settings
from dpviz.privacy.curator import Curator


def find_modes(curator: Curator, settings: Settings) -> ModeResult:
    """Spend what is left of the curator's budget."""
    if settings.recipe == "paper":
        return paper_recipe(curator, settings)
    return (grid_recipe if curator.n_columns <= limits.MAX_GRID_COLUMNS else many_columns_recipe)(curator, settings)
