"""Following crests through the histogram, to where each branch begins and ends."""

from dataclasses import dataclass, replace

import numpy as np

from dpviz.arrays import Flags, Floats
from dpviz.modes.regression.linking import SliceModes, link
from dpviz.modes.regression.presence import evidence, present
from dpviz.modes.regression.slices import Slices
from dpviz.modes.regression.strands import (
    WINDOW,
    Probe,
    Strand,
    fitting_bandwidths,
    joined,
    room_around,
    with_others,
)

_MOST_ROUNDS = 4
_GROWTH = 2  # slices tried past each end in a round
_LEAST_APART = 0.6  # of the sum of two branches' widths; any closer and they are one
_SURPRISE_TO_GROW, _SURPRISE_TO_KEEP = 3.5, 9.5
_FEW_CELLS = 450  # a larger histogram gives noise more chances, so the bar rises
_SHORTNESS_COST = 9.0  # noise has far more places in which to make a short branch than a long one


@dataclass(frozen=True)
class Rules:
    """What the user has set."""

    bandwidth: float | None  # in y
    most_modes: int  # in one slice
    least_gap: float  # in bandwidths


def trace(slices: Slices, crests: SliceModes, rules: Rules) -> list[Strand]:
    """Link, grow and trim until the branches stay as they are."""
    strands = _linked(slices, crests, most_skipped=1)
    for _ in range(_MOST_ROUNDS):
        before = joined(strands)
        pieces = [piece for pair in with_others(strands) for piece in _regrown(slices, *pair, rules)]
        after = joined(_apart(pieces, rules))
        modes = SliceModes(after.slices, after.y, after.slopes, after.widths)
        strands = _linked(slices, modes, most_skipped=0, people=after.people)
        if np.array_equal(np.sort(before.slices), np.sort(after.slices)):
            break
    probes = [probe_of(slices, *pair, rules) for pair in with_others(strands)]
    return [probe.strand for probe in probes if _is_convincing(probe)]


def probe_of(slices: Slices, strand: Strand, others: Strand, rules: Rules) -> Probe:
    """A wide bandwidth of the user's merges branches. A narrow one is kept for the ascent, or none would show."""
    fitting = fitting_bandwidths(strand.widths, room_around(strand, others))
    return Probe(slices, strand, np.maximum(fitting, rules.bandwidth or 0.0))


def _is_convincing(probe: Probe) -> bool:
    more_chances = 1.5 * max(np.log(probe.slices.counts.size / _FEW_CELLS), 0)
    bar = _SURPRISE_TO_KEEP + more_chances + _SHORTNESS_COST / len(probe.strand.y)
    return bool(evidence(probe, probe.strand) > bar)


def _linked(slices: Slices, modes: SliceModes, most_skipped: int, people: Floats | None = None) -> list[Strand]:
    columns = modes.y, modes.slopes, modes.widths, np.zeros(len(modes.y)) if people is None else people
    strands = []
    for chain in link(slices.mesh, modes, most_skipped):
        held = modes.slices[chain]
        indices = np.arange(held[0], held[-1] + 1)
        strands.append(Strand(indices, *(np.interp(indices, held, column[chain]) for column in columns)))
    return strands


def _regrown(slices: Slices, strand: Strand, others: Strand, rules: Rules) -> list[Strand]:
    """Refit the strand, try it a little further each way, and keep the stretches that the histogram bears out."""
    probe = probe_of(slices, strand, others, rules)
    if evidence(probe, strand) < _SURPRISE_TO_GROW / 2:
        return []
    longer = _extended(slices, probe.stepped(), others)
    probe = probe_of(slices, longer, others, rules)
    known = (strand.slices[0] <= longer.slices) & (longer.slices <= strand.slices[-1])
    pieces = replace(longer, people=probe.people(longer.widths)).runs(present(probe, known))
    return [piece for piece in pieces if evidence(probe, piece) > _SURPRISE_TO_GROW]


def _extended(slices: Slices, strand: Strand, others: Strand) -> Strand:
    """The strand carried straight on at both ends, until it meets another or the edge."""
    first, last = strand.slices[[0, -1]]
    indices = np.arange(max(first - _GROWTH, 0), min(last + _GROWTH + 1, len(slices.mesh)))
    nearest = strand.part(np.clip(indices, first, last) - first)
    y = nearest.y + nearest.slopes * (slices.mesh[indices] - slices.mesh[nearest.slices])
    longer = Strand(indices, y, nearest.slopes, nearest.widths, nearest.people)
    free = (indices == nearest.slices) | ((y >= 0) & (y <= 1) & ~_meetings(longer, others))
    return next(run for run in longer.runs(free) if first in run.slices)


def _meetings(strand: Strand, others: Strand) -> Flags:
    close = np.abs(strand.y[:, None] - others.y) < _LEAST_APART * (strand.widths[:, None] + others.widths)
    return np.asarray(np.any(close & (strand.slices[:, None] == others.slices), axis=1))


def _apart(strands: list[Strand], rules: Rules) -> list[Strand]:
    """Where strands coincide, or there are more than were asked for, the heavier ones stay."""
    kept: list[Strand] = []
    for strand in sorted(strands, key=lambda strand: -strand.people.sum()):
        others = joined(kept)
        bandwidths = rules.bandwidth or WINDOW * strand.widths
        free = ~_meetings(strand, others) & (room_around(strand, others) > rules.least_gap * bandwidths)
        kept += strand.runs(free & (np.sum(strand.slices[:, None] == others.slices, axis=1) < rules.most_modes))
    return kept
