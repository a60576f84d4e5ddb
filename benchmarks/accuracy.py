"""Rebuild the tables in docs/accuracy.md: `python -m benchmarks.accuracy [TABLE ...]`."""

import csv
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from scipy.spatial.distance import pdist
from scipy.stats import gmean
from sklearn.datasets import load_digits, load_iris
from sklearn.metrics import adjusted_rand_score

from benchmarks.accuracy_cases import draw, ospa
from benchmarks.told_histogram import told_histogram
from dpviz import PrivateMeanShift, PrivateModalRegression, PrivateModeClustering
from dpviz.data.uneven import CROWDED, DISTINCT, uneven_mixture
from dpviz.modes.settings import Settings
from dpviz.study.lab import Lab

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "accuracy.md"
LIBRARIES = ("google", "diffprivlib", "dpm")
FIRST_SEED = 90_000  # no recipe was developed on these seeds
NOISE = 1_000_000  # keeps the noise's seed apart from the data's

Row = list[str]


def recorded(case: str, n: int, epsilon: float, *rivals: str) -> list[float]:
    with (HERE / "rivals.csv").open() as file:
        rows = {(r["case"], int(r["n"]), float(r["epsilon"])): r for r in csv.DictReader(file)}
    return [float(rows[case, n, epsilon][rival]) for rival in rivals]


def runs(trial: Callable[[int], object], count: int) -> np.ndarray:
    return np.array(Parallel(n_jobs=-1)(delayed(trial)(FIRST_SEED + i) for i in range(count)), dtype=float)


def versus(ours: float, theirs: float) -> str:
    """A rival's error, in bold where it beats ours."""
    return f"**{theirs:.2g}**" if theirs < ours else f"{theirs:.2g}"


def fitted(data, epsilon: float, seed: int, **settings) -> PrivateMeanShift:
    model = PrivateMeanShift(epsilon=epsilon, bounds=(data.low, data.high), random_state=seed + NOISE, **settings)
    return model.fit(data.values)


def plane_trial(case: str, n: int, epsilon: float, seed: int) -> list:
    data = draw(case, n, seed)
    told = {"n_modes": len(data.true_modes)} if n * epsilon < 400 else {}
    found = (
        fitted(data, epsilon, seed, **told).modes_,
        fitted(data, epsilon, seed, recipe="paper", bandwidth=1.6, **told).modes_,
        told_histogram(data, epsilon, np.full(2, 1.4), seed + NOISE),
    )
    return [ospa(data.true_modes, modes, 3.0) for modes in found]


def plane() -> Iterator[Row]:
    yield ["case", "n", "ε", "default", "exact", "paper", "told histogram", "authors' code", "best library"]
    ratios, exact = [], []
    for cell in product(("corners", "five_t"), (700, 2000, 5000), (0.1, 0.2, 0.5, 1.0, 5.0)):
        scores = runs(partial(plane_trial, *cell), 60)
        (ours, paper, histogram), share = np.median(scores[:, :, 0], axis=0), scores[:, 0, 1].mean()
        rivals = histogram, *recorded(*cell, "authors"), min(recorded(*cell, *LIBRARIES))
        is_told = cell[1] * cell[2] < 400
        name = cell[0] + " †" * is_told
        yield [
            name,
            str(cell[1]),
            f"{cell[2]:g}",
            f"{ours:.2g}",
            f"{share:.0%}",
            f"{paper:.2g}",
            *(versus(ours, r) for r in rivals),
        ]
        if not is_told:
            ratios.append(histogram / ours)
            exact.append(share)
    yield ["all without †", "", "", "", f"{np.mean(exact):.1%}", "", f"{gmean(ratios):.2f} times ours", "", ""]


def space_trial(case: str, n: int, epsilon: float, seed: int) -> list:
    data = draw(case, n, seed)
    means = np.array([data.values[data.true_classes == bump].mean(axis=0) for bump in range(len(data.true_modes))])
    cutoff = pdist(data.true_modes).min() / 2
    return [ospa(data.true_modes, modes, cutoff) for modes in (fitted(data, epsilon, seed).modes_, means)]


def space() -> Iterator[Row]:
    yield ["columns", "n", "ε", "default", "exact", "best library", "true means, not private"]
    for d, n, epsilon in product((3, 5, 10, 30), (5000, 50_000), (0.5, 1.0)):
        scores = runs(partial(space_trial, f"blobs{d}", n, epsilon), 20)
        ours, floor = np.median(scores[:, :, 0], axis=0)
        library = versus(ours, min(recorded(f"blobs{d}", n, epsilon, *LIBRARIES)))
        yield [str(d), str(n), f"{epsilon:g}", f"{ours:.2g}", f"{scores[:, 0, 1].mean():.0%}", library, f"{floor:.2g}"]


def uneven_trial(unevenness, d: int, n: int, epsilon: float, seed: int) -> list:
    data = uneven_mixture(n, d, seed, unevenness=unevenness)
    width = gmean([data.values[data.true_classes == bump].std(axis=0) for bump in range(len(data.true_modes))])
    model = fitted(data, epsilon, seed)
    score = lambda modes: ospa(data.true_modes / width, modes / width, 2.0)  # noqa: E731
    rival = score(told_histogram(data, epsilon, 1.4 * width, seed + NOISE)) if d <= 3 else (np.nan, np.nan)
    quiet = Lab(data).baseline("modes", Settings()).modes
    reach = np.sum(((model.modes_[:, None] - quiet) / model.radii_[:, None]) ** 2, axis=2).min(axis=1, initial=np.inf)
    return [*score(model.modes_), *rival, np.sum(reach <= 1), len(reach)]


def uneven() -> Iterator[Row]:
    yield ["bumps", "columns", "n", "ε", "default", "exact", "told histogram", "its exact", "radii cover"]
    budgets = ((3000, 1.0), (10_000, 0.3), (10_000, 1.0), (50_000, 1.0))
    cells = [("distinct", d, *budget) for d in (1, 2, 3, 10) for budget in budgets]
    for name, d, n, epsilon in [*cells, *(("crowded", 2, *budget) for budget in budgets)]:
        trial = partial(uneven_trial, DISTINCT if name == "distinct" else CROWDED, d, n, epsilon)
        error, exact, rival, rival_exact, covered, modes = runs(trial, 150 if d <= 2 else 50).T
        ours = np.median(error)
        theirs = [versus(ours, np.median(rival)), f"{rival_exact.mean():.0%}"] if d <= 3 else ["", ""]
        yield [
            name,
            str(d),
            str(n),
            f"{epsilon:g}",
            f"{ours:.2g}",
            f"{exact.mean():.0%}",
            *theirs,
            f"{covered.sum() / modes.sum():.0%}",
        ]


def extra_modes_trial(shape: str, d: int, seed: int) -> bool:
    rng = np.random.default_rng(seed)
    n, epsilon = round(10 ** rng.uniform(2.7, 4.5)), 10 ** rng.uniform(-0.7, 0.7)
    values = rng.uniform(-6, 6, (n, d)) if shape == "flat" else getattr(rng, shape)(size=(n, d))
    return len(PrivateMeanShift(epsilon=epsilon, bounds=(-6, 6), random_state=seed + NOISE).fit(values).modes_) > 1


def extra_modes() -> Iterator[Row]:
    yield ["data", "1 column", "2 columns", "3 columns", "10 columns"]
    for shape in ("flat", "normal", "gumbel"):
        yield [shape, *(f"{runs(partial(extra_modes_trial, shape, d), 200).mean():.1%}" for d in (1, 2, 3, 10))]


def clusters_trial(case: str, epsilon: float, seed: int) -> float:
    values, classes = (load_iris if case == "iris" else load_digits)(return_X_y=True)
    bounds = ([4, 2, 1, 0], [8, 4.5, 7, 2.5]) if case == "iris" else (0, 16)
    model = PrivateModeClustering(epsilon=epsilon, bounds=bounds, n_modes=classes.max() + 1, random_state=seed)
    return adjusted_rand_score(classes, model.fit_predict(values))


def clusters() -> Iterator[Row]:
    yield ["data", "ε", "dpviz", "Google", "diffprivlib", "DPM"]
    for (case, n), epsilon in product((("iris", 150), ("digits", 1797)), (1.0, 5.0)):
        ours = np.median(runs(partial(clusters_trial, case, epsilon), 40))
        theirs = [f"**{r:.2f}**" if r > ours else f"{r:.2f}" for r in recorded(case, n, epsilon, *LIBRARIES)]
        yield [case, f"{epsilon:g}", f"{ours:.2f}", *theirs]


def regression_trial(case: str, n: int, epsilon: float, seed: int) -> np.ndarray:
    data, mesh = draw(case, n, seed), np.linspace(0.05, 0.95, 10)
    model = PrivateModalRegression(epsilon=epsilon, bounds=(data.low, data.high), random_state=seed + NOISE)
    found = model.fit(data.values[:, :1], data.values[:, 1]).predict_modes(mesh[:, None])
    return np.mean(
        [ospa(data.true_branches(x)[:, None], y[:, None], 0.5) for x, y in zip(mesh, found, strict=True)], axis=0
    )


def regression() -> Iterator[Row]:
    yield ["case", "n", "ε", "default", "right branches", "histogram tuned with hindsight"]
    for cell in product(("sine", "bands"), (2000, 5000), (0.5, 1.0)):
        error, exact = runs(partial(regression_trial, *cell), 40).T
        ours = np.median(error)
        rival = versus(ours, *recorded(*cell, "tuned_histogram"))
        yield [cell[0], str(cell[1]), f"{cell[2]:g}", f"{ours:.2g}", f"{exact.mean():.1%}", rival]


TABLES = {table.__name__: table for table in (plane, space, uneven, extra_modes, clusters, regression)}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        header, *rows = TABLES[name]()
        table = "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
        print(f"{name}\n\n{table}", flush=True)
        marked = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
        PAGE.write_text(marked.sub(table, PAGE.read_text(encoding="utf-8"), count=1), encoding="utf-8")
