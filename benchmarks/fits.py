"""Time one secure fit against scikit-learn's non-private mean shift: `python -m benchmarks.fits`."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from statistics import median

from sklearn.cluster import MeanShift

from benchmarks.accuracy_cases import draw
from dpviz import PrivateMeanShift, PrivateModalRegression, PrivateModeClustering
from dpviz.data.catalogue import load
from dpviz.data.dataset import Dataset

TARGETS = {5000: 1, 100_000: 7, 1_000_000: 50}  # times faster; the paper's recipe is asked for half


def seconds(call: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return median(once() for _ in range(repeats))


def secure_fit(data: Dataset, estimator: type = PrivateMeanShift, **settings: object) -> Callable[[], object]:
    model = estimator(bounds=(data.low, data.high), **settings)
    table = (data.values[:, :1], data.values[:, 1]) if estimator is PrivateModalRegression else (data.values,)
    return partial(model.fit, *table)


def against_scikit_learn() -> None:
    print("| n | scikit-learn, s | default, times faster | paper, times faster | target |\n" + "| --- " * 5 + "|")
    for n, target in TARGETS.items():
        data = draw("corners", n, seed=1)
        theirs = seconds(partial(MeanShift(bandwidth=2, bin_seeding=True).fit, data.values), 5 if n < 10**6 else 1)
        default, paper = (theirs / seconds(secure_fit(data, recipe=recipe), 9) for recipe in ("auto", "paper"))
        print(f"| {n:,} | {theirs:.2f} | {default:.1f} | {paper:.1f} | {target}, {target / 2:g} |")


def ten_columns() -> None:
    print(
        "\n| n, in 10 columns | s | times the row above | peak extra memory, times the table |\n" + "| --- " * 4 + "|"
    )
    last = None
    for n in (10_000, 100_000, 1_000_000):
        data = draw("blobs10", n, seed=1)
        taken = seconds(secure_fit(data), 3)
        tracemalloc.start()
        secure_fit(data)()
        memory = tracemalloc.get_traced_memory()[1] / data.values.nbytes
        tracemalloc.stop()
        print(f"| {n:,} | {taken:.2f} | {f'{taken / last:.1f}' if last else ''} | {memory:.1f} |")
        last = taken


def other_features() -> None:
    print("\n| secure fit, s | recipe | n = 5,000 | n = 1,000,000 |\n" + "| --- " * 4 + "|")
    features = {
        "modes, one column": ("one-column", PrivateMeanShift),
        "modes, heavy tails": ("heavy-tails", PrivateMeanShift),
        "modes, three columns": ("three-columns", PrivateMeanShift),
        "modes, ten columns": ("ten-columns", PrivateMeanShift),
        "clusters": ("crescent", PrivateModeClustering),
        "regression": ("fork", PrivateModalRegression),
    }
    for name, (key, estimator) in features.items():
        for recipe in ("auto", "paper"):
            times = (seconds(secure_fit(load(key, n=n), estimator, recipe=recipe), 3) for n in (5000, 1_000_000))
            print(f"| {name} | {recipe} | {' | '.join(f'{taken:.2f}' for taken in times)} |")


if __name__ == "__main__":
    against_scikit_learn()
    ten_columns()
    other_features()
