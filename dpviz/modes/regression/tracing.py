"""Following crests through the histogram, to where each branch begins and ends."""

from dataclasses import dataclass

import numpy as np

from dpviz.arrays import Flags, Floats, Ints
from dpviz.modes.auto.peaks import surprise
from dpviz.modes.regression.linking import SliceModes, link
from dpviz.modes.regression.slices import Slices
from dpviz.modes.regression.strands import Probe, Strand, fitting_bandwidths, joined, nearby, room_around

_MOST_ROUNDS = 4
_GROWTH = 2  # slices tried past each end in a round
_LEAST_APART = 0.9  # of the sum of two branches' widths; any closer and they are one
_BREAK_COST = 2.0  # the log odds against a branch beginning or ending at any one slice
_SURPRISE_TO_GROW, _SURPRISE_TO_KEEP = 5.0, 11.0
_PLAIN_TO_SEE = 3.0  # in noise deviations


@dataclass(frozen=True)
class Rules:
    """What the user has set."""

    bandwidth: float | None  # in y
    most_modes: int  # in one slice
    least_gap: float  # in bandwidths


def trace(slices: Slices, crests: SliceModes, rules: Rules) -> list[Strand]:
    """Link, grow and trim until the branches stay as they are."""
    strands = _linked(slices, crests, most_skipped=1)
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        before = joined(strands)
        pieces = [piece for strand in strands for piece in _regrown(slices, strand, before, rules)]
        strands = _apart([strand for strand, _ in pieces], rules)
        after = joined(strands)
        modes = SliceModes(after.slices, after.y, after.slopes, after.widths)
        strands = _linked(slices, modes, most_skipped=0, people=after.people)
        if np.array_equal(np.sort(before.slices), np.sort(after.slices)):
            break
    everyone = joined(strands)
    return [s for s in strands if _evidence(probe_of(slices, s, everyone, rules), slice(None)) > _SURPRISE_TO_KEEP]


def probe_of(slices: Slices, strand: Strand, everyone: Strand, rules: Rules) -> Probe:
    if rules.bandwidth is not None:
        return Probe(slices, strand, np.full(len(strand.y), rules.bandwidth))
    return Probe(slices, strand, fitting_bandwidths(strand.widths, room_around(strand, everyone)))


def extent(slices: Slices, strand: Strand) -> tuple[float, float]:
    """Where the branch begins and ends, judged by how full its outermost slices are."""
    knots = slices.density.knots[0]
    levels = np.maximum(strand.people, 1e-9) / slices.lengths[strand.slices]
    ends = []
    for way, index, inward in (-1, strand.slices[0], levels), (1, strand.slices[-1], levels[::-1]):
        fullness = min(inward[0] / inward[1:4].mean(), 0.87) if len(inward) > 1 else 0.87
        # The inverse of the share of a knot's triangle that a range of x covers.
        past_knot = np.sqrt(2 * fullness) - 1 if fullness < 0.5 else 1 - np.sqrt(2 - 2 * fullness)
        if index + way in (-1, len(knots)):
            past_knot = min(np.sqrt(2 * fullness) - 1, 0)
        ends.append(float(np.interp(index + way * past_knot, np.arange(len(knots)), knots)))
    return ends[0], ends[1]


def _linked(slices: Slices, modes: SliceModes, most_skipped: int, people: Floats | None = None) -> list[Strand]:
    columns = modes.y, modes.slopes, modes.widths, np.zeros(len(modes.y)) if people is None else people
    strands = []
    for chain in link(slices.mesh, modes, most_skipped):
        held = modes.slices[chain]
        indices = np.arange(held[0], held[-1] + 1)
        strands.append(Strand(indices, *(np.interp(indices, held, column[chain]) for column in columns)))
    return strands


def _regrown(slices: Slices, strand: Strand, everyone: Strand, rules: Rules) -> list[tuple[Strand, float]]:
    """Refit the strand, try it a little further each way, and keep the stretches where the histogram bears it out."""
    probe = probe_of(slices, strand, everyone, rules)
    if _evidence(probe, slice(None)) < _SURPRISE_TO_GROW / 2:
        return []
    fitted = probe.stepped()
    others = everyone.part(~np.isin(everyone.y, strand.y))
    longer = _extended(slices, fitted, others)
    probe = probe_of(slices, longer, others, rules)
    longer = Strand(
        longer.slices,
        longer.y,
        longer.slopes,
        longer.widths,
        probe.density * np.hypot(1, longer.widths / probe.bandwidths),
    )
    pieces = longer.runs(_present(probe, np.isin(longer.slices, strand.slices)))
    scored = [(piece, _evidence(probe, piece.slices - longer.slices[0])) for piece in pieces]
    return [(piece, evidence) for piece, evidence in scored if evidence > _SURPRISE_TO_GROW]


def _extended(slices: Slices, strand: Strand, others: Strand) -> Strand:
    """The strand carried straight on at both ends, until it meets another or the edge."""
    first, last = strand.slices[[0, -1]]
    indices = np.arange(max(first - _GROWTH, 0), min(last + _GROWTH + 1, len(slices.mesh)))
    nearest = strand.part(np.clip(indices, first, last) - first)
    y = nearest.y + nearest.slopes * (slices.mesh[indices] - slices.mesh[nearest.slices])
    longer = Strand(indices, y, nearest.slopes, nearest.widths, nearest.people)
    free = (indices == nearest.slices) | ((y >= 0) & (y <= 1) & ~_meetings(longer, others, _LEAST_APART).any(axis=1))
    return next(run for run in longer.runs(free) if first in run.slices)


def _meetings(strand: Strand, others: Strand, least_apart: float) -> Flags:
    close = np.abs(strand.y[:, None] - others.y) < least_apart * (strand.widths[:, None] + others.widths)
    return np.asarray(close & (strand.slices[:, None] == others.slices))


def _apart(strands: list[Strand], rules: Rules) -> list[Strand]:
    """Where strands coincide, or there are more than were asked for, the heavier ones stay."""
    kept: list[Strand] = []
    for strand in sorted(strands, key=lambda strand: -strand.people.sum()):
        others = joined(kept)
        widths = fitting_bandwidths(strand.widths, np.full(1, np.inf)) if rules.bandwidth is None else rules.bandwidth
        free = ~_meetings(strand, others, _LEAST_APART).any(axis=1)
        free &= room_around(strand, others) > np.minimum(rules.least_gap * widths, 2)
        kept += strand.runs(free & (np.sum(strand.slices[:, None] == others.slices, axis=1) < rules.most_modes))
    return kept


def _evidence(probe: Probe, stretch: slice | Ints) -> float:
    """Minus the log of the chance that flat data would bend as sharply along this stretch of the strand."""
    density = probe.slices.density
    bending, kernel, counts = probe.bending[stretch], probe.kernel[stretch], probe.counts[stretch]
    # Flat data must come to zero even where the box cuts the kernel short.
    contrast = bending - kernel * (bending @ density.spacings[1] / (kernel @ density.spacings[1]))[:, None]
    variance = max(np.sum(contrast**2 * counts), 0) + density.noise_sd**2 * np.sum(contrast**2)
    return float(surprise(np.sum(contrast * counts), variance, np.abs(contrast).max() * density.noise_sd / np.sqrt(2)))


def _present(probe: Probe, known: Flags) -> Flags:
    """The slices in which the histogram more likely shows the branch than nothing, with few breaks between them."""
    lengths, seen = probe.slices.lengths[probe.strand.slices], probe.curvature
    background = np.maximum(probe.density - np.maximum(seen, 0) / probe.sharpness, 0)
    close = nearby(len(seen), 1.5) * known
    noise = probe.slices.density.noise_sd**2 * np.vecdot(probe.bending, probe.bending)
    if_absent = noise + 0.5 * (close @ background) / close.sum(axis=1) + 1
    typical = np.sum(seen[known] * np.abs(seen[known])) / (np.abs(seen[known]) @ lengths[known] + 1e-300) * lengths
    level = close @ seen / (close @ lengths) * lengths
    level = np.maximum(level, np.minimum(0.6 * np.abs(typical), _PLAIN_TO_SEE * np.sqrt(if_absent)))
    level = np.minimum(level, np.maximum(seen, _PLAIN_TO_SEE * 1.5 * np.sqrt(if_absent)))
    if_present = if_absent + 0.5 * level
    odds = 0.5 * (seen**2 / if_absent - (seen - level) ** 2 / if_present - np.log(if_present / if_absent))
    odds = np.where(seen > 0, odds, np.minimum(odds, -0.5 * level**2 / if_present))
    at_edge = np.isin(probe.strand.slices[[0, -1]], (0, len(probe.slices.mesh) - 1))
    return _likeliest_run(odds.tolist(), *np.where(at_edge, 0, _BREAK_COST))


def _likeliest_run(odds: list[float], entry_cost: float, exit_cost: float) -> Flags:
    """Viterbi's algorithm for two states. `lead` is how far the best path that is on is ahead of the best that is off."""
    leads = [odds[0] - entry_cost]
    for gain in odds[1:]:
        leads.append(min(max(leads[-1], -_BREAK_COST), _BREAK_COST) + gain)
    states = [leads[-1] > exit_cost]
    for lead in leads[-2::-1]:
        states.append(lead > (-_BREAK_COST if states[-1] else _BREAK_COST))
    return np.array(states[::-1])
