"""How finely rows are snapped before a query. Snapping is what makes the cost level off as rows grow."""

from dpviz import limits
from dpviz.arrays import Floats
from dpviz.privacy.rows import lattice_under

_MANY_ROWS = 20_000


def lattice_for(spacing: Floats, count: float) -> Floats | None:
    """A lattice no wider than `spacing`. With few rows a finer one costs nothing; with many columns none pays."""
    if len(spacing) > limits.MAX_GRID_COLUMNS:
        return None
    if count <= _MANY_ROWS:
        return lattice_under(spacing / 8)
    return lattice_under(
        spacing * (2 if len(spacing) == limits.MAX_GRID_COLUMNS else 1)
    )  # or too few rows share a cell
