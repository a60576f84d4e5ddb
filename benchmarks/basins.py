"""Basins against nearest centres, as labels for the same private fit: `python -m benchmarks.basins`."""

import argparse

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from dpviz import PrivateModeClustering
from dpviz.data.catalogue import load

_CASES = ("crescent", "wide-and-narrow", "corners")
_EPSILONS = (0.3, 1.0)
_FIRST_SEED, _NOISE_SEED = 1000, 900_000


def agreements(key: str, epsilon: float, seed: int) -> list[float]:
    """The adjusted Rand index of basins, of the same fit's nearest centres, and of k-means without privacy."""
    data = load(key, seed=seed)
    assert data.true_classes is not None
    model = PrivateModeClustering(epsilon=epsilon, bounds=(data.low, data.high), random_state=seed + _NOISE_SEED)
    basins = model.fit_predict(data.values)
    nearest = cdist(data.values, model.cluster_centers_).argmin(axis=1) if len(model.cluster_centers_) else basins
    k_means = KMeans(len(set(data.true_classes)), n_init=3, random_state=seed).fit_predict(data.values)
    return [adjusted_rand_score(data.true_classes, labels) for labels in (basins, nearest, k_means)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    seeds = range(_FIRST_SEED, _FIRST_SEED + parser.parse_args().runs)
    print("| data | rows | ε | basins | nearest centre | k-means, told k, not private |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for key in _CASES:
        for epsilon in _EPSILONS:
            medians = np.median([agreements(key, epsilon, seed) for seed in seeds], axis=0)
            print(f"| `{key}` | {len(load(key).values):,} | {epsilon:g} |", *(f"{median:.2f} |" for median in medians))


if __name__ == "__main__":
    main()
