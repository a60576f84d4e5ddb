"""Private bounds, from noisy histograms of one column at a time.

A few cheap histograms zoom in on some stretch where people are. One dearer histogram, with cells that grow with their
distance from that stretch, then shows how far the rest reach. Every edge and cost follows from earlier noisy answers.
"""

from collections.abc import Sequence
from math import ceil, floor, hypot, log, log10, sqrt

import numpy as np

from dpviz.arrays import Floats
from dpviz.errors import InputError
from dpviz.modes.costs import BOUNDS
from dpviz.modes.settings import Settings
from dpviz.privacy.box import Box
from dpviz.privacy.budget import Pure
from dpviz.privacy.curator import Curator
from dpviz.privacy.partitions import Grid
from dpviz.privacy.queries import Count, Histogram

Interval = tuple[float, float]

_COUNT_SHARE, _LEAST_SHARE, _USUAL_SHARE, _MOST_SHARE = 0.02, 0.02, 0.25, 0.5  # of the budget, for all columns

# Histograms are sized by people × ε, which is the whole crowd in units of the noise's scale.
_TO_ZOOM, _TO_SEE_THE_BULK, _TO_SEE_THE_TAILS = 60.0, 200.0, 1500.0

_POWERS = np.power(4.0, np.arange(-100, 101), dtype=np.float64)  # about 1e-60 to 1e60; anything smaller is 0
_ZOOM_CELLS = (192, 512, 2048, 2048)  # a column that is still narrow after two zooms is likely constant
_COARSE_CELLS = 24
_CONSTANT = 1e-6  # a column's width as a share of its value, under which a closer look is not worth a refusal
_NEGLIGIBLE_SHARE = 0.004  # a tail this thin would only stretch the box
_FALSE_ALARM = 0.003
_HINT_REACH, _HINT_SURPRISE = 2.5, 3.5  # in widths of the crowd; as −ln of the chance that noise alone does it


class TooLittleDataError(InputError):
    """Noise hid where the people are. It follows from noisy answers alone, and their cost is spent."""

    def __init__(self, column: int, name: str | None = None) -> None:
        super().__init__(
            f"There is too little data to estimate bounds for {name or f'column {column + 1}'} privately at this ε. "
            "Give bounds that you know without looking at the data, or raise ε."
        )
        self.column = column

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return type(self), (self.column,)


def estimate_box(curator: Curator, settings: Settings, known: Sequence[Interval | None] = ()) -> Box:
    """Buy bounds for each column that has none in `known`, with at most half of the budget."""
    intervals = list(known or [None] * curator.n_columns)
    wanted = [column for column, interval in enumerate(intervals) if interval is None]
    bandwidths = _bandwidths(settings, curator.n_columns)
    if wanted:
        epsilon = curator.budget.epsilon_left
        people = curator.count(Count(BOUNDS, Pure(_COUNT_SHARE * epsilon)))
        count = max(float(people.values[0]), 1.0)
        most = (_MOST_SHARE - _COUNT_SHARE) * epsilon / len(wanted)
        least, usual = (share * epsilon / len(wanted) for share in (_LEAST_SHARE, _USUAL_SHARE))
        planned = min(max(min(_TO_SEE_THE_TAILS / count, usual), _TO_SEE_THE_BULK / count, least), most)
        for column in wanted:
            low, high = _Search(curator, column, count, people.noise_sd, planned, most).bounds()
            # A kernel needs room, and a bandwidth far wider than the box would be refused after it was paid for.
            margin = max(bandwidths[column] - (high - low) / 2, 0.0)
            intervals[column] = _rounded_outward(low - margin, high + margin)
    low_sides, high_sides = np.array(intervals, dtype=np.float64).T
    return Box.of((low_sides, high_sides))


def _bandwidths(settings: Settings, n_columns: int) -> Floats:
    """The user's bandwidth for each column, or zeros; a wrong number of them is refused before anything is spent."""
    if settings.bandwidth == "auto":
        return np.zeros(n_columns)
    bandwidths = np.resize(settings.bandwidth, n_columns)
    settings.unit_bandwidth(Box(np.zeros(n_columns), bandwidths))
    return bandwidths


class _Search:
    """One column's search. It spends about `planned`, and up to `most` if the column needs much zooming."""

    def __init__(
        self, curator: Curator, column: int, count: float, count_sd: float, planned: float, most: float
    ) -> None:
        self._curator, self._column, self._count = curator, column, count
        self._planned, self._most, self._spent = planned, most, 0.0
        self._zoom_epsilon = min(max(_TO_ZOOM / count, planned / 16), most / 5)
        # With more than a few people elsewhere, the column is wider than the stretch and a closer look is wasted.
        self._nearly_all = max(0.85 * count - 2 * hypot(count_sd, 2.5 / self._zoom_epsilon), 0.4 * count)

    def bounds(self) -> Interval:
        core, is_crowded = self._magnitude()
        for n_cells in _ZOOM_CELLS:
            if not is_crowded or core[0] < 0 < core[1] or not self._can_zoom():
                break
            closer, is_crowded = self._zoom(core, n_cells)
            if closer == core and self._can_zoom():  # people were spread over too many cells to stand out
                closer, is_crowded = self._zoom(core, _COARSE_CELLS)
            core = closer
        low, high, is_one_point = self._reach(core)
        if not is_one_point:
            return low, high
        if max(-low, high) < 4 * _POWERS[1]:
            return -_CONSTANT, _CONSTANT
        size = abs(low + high) / 2
        if high - low > _CONSTANT * size:  # the budget ran out before the column's width came into view
            raise TooLittleDataError(self._column)
        return low - _CONSTANT * size, high + _CONSTANT * size

    def _can_zoom(self) -> bool:
        return self._spent + self._zoom_epsilon < 0.81 * self._most

    def _magnitude(self) -> tuple[Interval, bool]:
        """The fullest two neighbouring powers of four, and whether nearly all people are within them."""
        edges = np.concatenate([-_POWERS[::-1], _POWERS])
        pairs = _window_sums(self._histogram(edges, self._zoom_epsilon), 2)
        # Noise alone tops some of the many far-fetched magnitudes, so those need more people to win.
        handicap = 2 * np.log1p(np.abs(np.log(np.abs(edges[1:-1]))) / 8)
        handicap[len(_POWERS) - 2 : len(_POWERS)] = 1.0  # zero is not far-fetched
        best = int(np.argmax(pairs * self._zoom_epsilon - handicap))
        return (edges[best], edges[best + 2]), bool(pairs[best] > self._nearly_all)

    def _zoom(self, core: Interval, n_cells: int) -> tuple[Interval, bool]:
        """The stretch of `core` that stands out most, and whether it is still too narrow to show a width."""
        edges = np.linspace(*core, n_cells + 1)
        counts = self._histogram(edges, self._zoom_epsilon)
        surprise = log(n_cells / _FALSE_ALARM)
        best, found, is_crowded = 1.0, core, False
        for width in (2**power for power in range(1, n_cells.bit_length() - 1)):
            sums = _window_sums(counts, width)
            start = int(np.argmax(sums))
            clarity = sums[start] * self._zoom_epsilon / _noise_ceiling(width, surprise)
            if clarity > best:
                best, found = clarity, (edges[start], edges[start + width])
                is_crowded = width == 2 and sums[start] > self._nearly_all
        return found, is_crowded

    def _reach(self, core: Interval) -> tuple[float, float, bool]:
        """Padded bounds around every cell that stands out, and whether those are just one spot inside `core`."""
        epsilon = min(max(self._planned - self._spent, 0.7 * self._planned), self._most - self._spent)
        n_inner = int(np.clip(epsilon * self._count / 25, 4, 32))
        edges, steps_out = _spreading_edges(core, n_inner)
        counts = self._histogram(edges, epsilon)
        # A false alarm costs more the farther out it is, so it is made rarer there.
        surprise = 2.5 * np.log1p(steps_out) - log(_FALSE_ALARM)
        occupied = self._standing_out(counts, epsilon, surprise)
        if not occupied:
            raise TooLittleDataError(self._column)
        first, last = min(occupied), max(occupied)
        seen = counts[max(first - 1, 0) : last + 2].sum()
        unseen_share = -log(_FALSE_ALARM) / epsilon / max(seen, 1.0)  # what a cell can hold without standing out
        if unseen_share > 0.35 or seen < 0.4 * self._count:
            raise TooLittleDataError(self._column)
        low, high = edges[first], edges[last + 1]
        if first == last and steps_out[first] == 0 and counts[first] > 0.8 * seen:
            return low, high, True
        # A row outside the box in any column is lost, so more columns call for more room.
        padding = min(0.08 + 0.8 * sqrt(unseen_share * self._curator.n_columns), 0.75) * (high - low)
        # Close by, a false alarm only loosens the box a little, so a hint of a small group is enough.
        reach = _HINT_REACH * (high - low)
        is_close = (low - reach < edges[:-1]) & (edges[1:] < high + reach)
        hinted = self._standing_out(counts, epsilon, np.where(is_close, _HINT_SURPRISE, surprise))
        room = 0.5 * padding
        return min(low - padding, edges[min(hinted)] - room), max(high + padding, edges[max(hinted) + 1] + room), False

    def _standing_out(self, counts: Floats, epsilon: float, surprise: Floats) -> list[int]:
        """The fullest cell of each run of cells that holds more people than noise would explain."""
        cells: list[int] = []
        for width in (1, 2, 4, 8):
            ceiling = _noise_ceiling(width, _window_sums(surprise, width) / width) / epsilon
            clear = _window_sums(counts, width) > np.maximum(ceiling, _NEGLIGIBLE_SHARE * self._count)
            cells += [int(start + np.argmax(counts[start : start + width])) for start in np.flatnonzero(clear)]
        return cells

    def _histogram(self, edges: Floats, epsilon: float) -> Floats:
        self._spent += epsilon
        return self._curator.histogram(Histogram(BOUNDS, Pure(epsilon), Grid((edges,), (self._column,)))).values


def _spreading_edges(core: Interval, n_inner: int) -> tuple[Floats, Floats]:
    """Even cells across `core` and ever wider ones outside it, with each cell's number of steps from the core."""
    low, high = core
    radius = (high - low) / 2
    doublings = np.concatenate([np.arange(0.5, 8, 0.5), np.arange(8, np.log2(_POWERS[-1] / radius))])
    outward = radius * (2**doublings - 1)
    steps = np.arange(1.0, len(outward) + 1)
    edges = np.concatenate([low - outward[::-1], np.linspace(low, high, n_inner + 1), high + outward])
    return edges, np.concatenate([steps[::-1], np.zeros(n_inner), steps])


def _window_sums(values: Floats, width: int) -> Floats:
    return np.convolve(values, np.ones(width), mode="valid")


def _noise_ceiling(n_cells: int, surprise: float | Floats) -> Floats:
    """What a sum of `n_cells` unit Laplace draws exceeds about once in exp(surprise) tries."""
    return np.asarray(np.sqrt(surprise**2 + 4 * (n_cells - 1) * surprise))


def _rounded_outward(low: float, high: float) -> Interval:
    digits = 1 - floor(log10(high - low) - 0.3)
    step = 10.0**-digits
    return round(floor(low / step) * step, digits), round(ceil(high / step) * step, digits)
