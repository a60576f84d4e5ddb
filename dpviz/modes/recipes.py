"""Finding modes with the recipe that the settings name."""

from dpviz.modes.paper import paper_recipe
from dpviz.modes.result import ModeResult
from dpviz.modes.settings import Settings
from dpviz.privacy.curator import Curator


def find_modes(curator: Curator, settings: Settings) -> ModeResult:
    """Spend what is left of the curator's budget."""
    return paper_recipe(curator, settings)
