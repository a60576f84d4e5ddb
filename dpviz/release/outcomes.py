"""From a run's result to the plain values that are published."""

import platform
from importlib.metadata import version

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.density import Density
from dpviz.modes.regression.result import BranchResult
from dpviz.modes.result import ModeResult, Result
from dpviz.privacy.budget import Spending
from dpviz.release.record import Curve, Field, Mode, Outcome, Request, Stage
from dpviz.release.stand_in import crowd_in

_PACKAGES = ("dpviz", "opendp", "numpy", "scipy")


def outcome_of(request: Request, result: Result) -> Outcome:
    bounds = tuple(zip(result.box.low.tolist(), result.box.high.tolist(), strict=True))
    software = {name: version(name) for name in _PACKAGES} | {"python": platform.python_version()}
    stages, picture = _stages(result.spending), _picture(result.density)
    if request.kind == "stand-in":
        assert result.density is not None
        crowd = _field(result.density, crowd_in(result.density, result.noisy_count).round(2))
        return Outcome(bounds, stages, software, picture=picture, crowd=crowd)
    # JSON has no infinity, and a margin as wide as the box already says that nothing is known.
    widths = result.box.widths
    if isinstance(result, BranchResult):
        curves = tuple(
            Curve(_plain(b.x), _plain(b.y), _plain(np.fmin(b.radii, widths[1])), round(b.size)) for b in result.branches
        )
        return Outcome(bounds, stages, software, branches=curves, picture=picture)
    assert isinstance(result, ModeResult)
    found = zip(result.modes, np.fmin(result.radii, widths), result.sizes, strict=True)
    modes = tuple(Mode(_plain(position), _plain(radii), round(size)) for position, radii, size in found)
    return Outcome(bounds, stages, software, modes=modes, picture=picture)


def _stages(spending: Spending) -> tuple[Stage, ...]:
    return tuple(
        Stage(name, float(epsilon), tuple(dict.fromkeys(c.mechanism for c in spending.charges if c.stage == name)))
        for name, epsilon in spending.epsilon_by_stage().items()
    )


def _picture(density: Density | None) -> Field | None:
    if density is None or len(density.knots) > 2:
        return None
    heights = np.nan_to_num(density.smooth()).clip(min=0)
    return _field(density, (heights / (heights.max() or 1)).round(3))


def _field(density: Density, values: Floats) -> Field:
    return Field(tuple(map(_plain, density.knots)), _plain(values.ravel()))


def _plain(values: Floats) -> tuple[float, ...]:
    return tuple(values.tolist())
