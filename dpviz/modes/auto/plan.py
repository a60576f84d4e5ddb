"""The ascent's kernels, clip bound and steps, chosen for the least error that the fitted bumps predict."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.auto.bumps import Bumps
from dpviz.modes.auto.newton import clipped_pulls, normal_nodes
from dpviz.modes.costs import ASCENT, gaussian_is_quieter
from dpviz.modes.settings import Settings, or_auto
from dpviz.privacy.budget import Budget, Concentrated, Pure, rho_allowed
from dpviz.privacy.curator import noise_sd
from dpviz.privacy.queries import KernelSum

_WINDOWS = 2.2 / 1.25 ** np.arange(11)  # kernel widths, in deviations of the bump
_CLIPS = (0.15, 0.2, 0.26, 0.33, 0.42, 0.53, 0.67, 0.85, 1.1)

# Privacy noise over sampling noise, in variance, under which a second and a third step are affordable.
_STEP_THRESHOLDS = (0.15, 0.01)
_REFIT = 0.03  # of the sampling variance: another histogram gives each kernel a slightly different shape


@dataclass(frozen=True, eq=False)
class Plan:
    windows: Floats  # (k,)
    lean: Floats  # (k,): the share of each bump's skew that its kernel leaves as bias
    clip: float
    step_weights: Floats  # (T,): each step's share of the budget
    concentrated: bool  # Gaussian noise rather than Laplace
    sampling: Floats  # (k,): the variance of each mode from sampling, in units of its bump's
    excess: Floats  # (k,): the part of that which the kernel and clip bound of a noise-free run would not share


def plan_ascent(
    bumps: Bumps,
    settings: Settings,
    bandwidth: Floats | None,
    least_width: Floats,
    budget: Budget,
    loudness: float,
) -> Plan:
    """`bandwidth` is the user's, and the ascent may spend all that is left of `budget`."""
    d, deviations = bumps.centres.shape[1], bumps.deviations
    epsilon, delta = budget.epsilon_left, budget.delta
    if bandwidth is None:
        ruled_out = np.minimum((least_width / deviations).max(axis=1, keepdims=True), _WINDOWS[0]) > _WINDOWS
    else:
        misfit = np.abs(np.log(bandwidth / deviations).mean(axis=1, keepdims=True) - np.log(_WINDOWS))
        ruled_out = misfit > misfit.min(axis=1, keepdims=True)
    skew = np.einsum("kd,kde,ke->k", bumps.skews, np.linalg.inv(bumps.blurred), bumps.skews) / d
    clips = _CLIPS if settings.clip == "auto" else (settings.clip,)

    def best_for(steps: int) -> tuple[Plan, float]:
        weights = np.linspace(1, 2.5, steps) / np.linspace(1, 2.5, steps).sum()
        concentrated = gaussian_is_quieter(epsilon, delta, steps, d)
        whole = Concentrated(rho_allowed(epsilon, delta)) if concentrated else Pure(epsilon * np.linalg.norm(weights))
        spread, reach, lean = np.stack([_trade(d, settings.kernel_order, c, concentrated) for c in clips], axis=1)
        # Only noise is a reason to clip, so no credit is given where clipping happens to lower the other errors.
        spread, lean = np.maximum(spread, spread[-1]), np.abs(lean[-1]) + np.abs(lean - lean[-1])
        sampling = spread[:, None] / bumps.masses[:, None]  # (clips, k, windows)
        noise = (reach[:, None] * noise_sd(whole) * loudness / bumps.masses[:, None]) ** 2
        bias = np.where(ruled_out, np.inf, skew[:, None] * lean[:, None] ** 2)
        errors = sampling + noise + bias
        clip = int(np.argmin(errors.min(axis=2) @ np.prod(deviations, axis=1) ** (2 / d)))
        choice = clip, np.arange(len(skew)), errors[clip].argmin(axis=1)
        noise_free = sampling[-1, choice[1], (sampling[-1] + bias[-1]).argmin(axis=1)]
        excess = np.abs(sampling[choice] - noise_free) + _REFIT * noise_free
        plan = Plan(
            _WINDOWS[choice[2]], lean[clip, choice[2]], clips[clip], weights, concentrated, sampling[choice], excess
        )
        return plan, float(np.median(noise[choice] / sampling[choice]))

    plan, noisiness = best_for(1)
    far_to_go = bandwidth is not None or bool(skew.any())
    steps = or_auto(
        settings.steps, 1 + sum(noisiness < bar for bar in _STEP_THRESHOLDS) + (far_to_go and noisiness < 1)
    )
    return plan if steps == 1 else best_for(steps)[0]


@lru_cache(maxsize=256)
def _trade(d: int, order: int, clip: float, concentrated: bool) -> tuple[Floats, Floats, Floats]:
    """For each window on a standard normal bump: one person's variance and longest reach, and the lean from skew."""
    nodes, weights, _ = normal_nodes(d)
    query = KernelSum(
        ASCENT, Concentrated(1) if concentrated else Pure(1), np.zeros((1, d)), np.ones((1, d)), clip, order
    )
    pulls = np.array([clipped_pulls(query, nodes / window)[0, 0] for window in _WINDOWS])
    slopes = np.maximum(np.abs(pulls * nodes[0] @ weights), 1e-12)
    # Skew adds x³ − 3x to the bump (Edgeworth). A tight clip acts as a wider kernel, which this accounts for.
    return pulls**2 @ weights / slopes**2, clip / slopes, pulls * nodes[0] ** 3 @ weights / (3 * slopes)
