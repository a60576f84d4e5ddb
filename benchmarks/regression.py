"""The accuracy table of docs/regression.md: `python -m benchmarks.regression`."""

import argparse

import numpy as np

from benchmarks.branch_cases import CASES
from dpviz.modes.regression.result import BranchResult
from dpviz.modes.settings import Settings
from dpviz.privacy.utilities import cell_centres
from dpviz.study.lab import Lab
from dpviz.study.scores import score_modes

ALONG = cell_centres(10)
WIDTHS = np.array([5.0])  # makes a missed or spurious mode count as an error of 0.5 at most
SIZES = ((2000, 0.5), (5000, 1.0), (50_000, 1.0))


def measure(case: str, n: int, settings: Settings, runs: int) -> tuple[float, float, float]:
    """The median squared error, the share of x with exactly the true modes, and the share of radii that cover."""
    truth = [CASES[case].modes_at(x) for x in ALONG]
    errors, exact, covered = [], [], []
    for seed in range(runs):
        lab = Lab(CASES[case].draw(n, seed))
        result, baseline = lab.private("regression", settings, 1000 + seed), lab.baseline("regression", settings)
        assert isinstance(result, BranchResult)
        assert isinstance(baseline, BranchResult)
        pairs = zip(result.modes_along(ALONG), truth, strict=True)
        scores = [score_modes(found[:, None], true[:, None], WIDTHS) for found, true in pairs]
        errors.append(np.mean([score.error**2 for score in scores]))
        exact += [score.exact for score in scores]
        for branch in result.branches:
            covered += list(np.any(np.abs(baseline.heights(branch.x).T - branch.y) <= branch.radii, axis=0))
    return float(np.median(errors)), float(np.mean(exact)), float(np.mean(covered))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    runs = parser.parse_args().runs

    columns = [(f"n = {n:,}, ε = {epsilon:g}", n, Settings(epsilon)) for n, epsilon in SIZES]
    columns.append(("paper, n = 5,000, ε = 1", 5000, Settings(recipe="paper")))
    print("| case |", " | ".join(title for title, _, _ in columns), "|\n|---|" + "---|" * len(columns))
    coverage = []
    for case in CASES:
        figures = [measure(case, n, settings, runs) for _, n, settings in columns]
        coverage.append([covered for _, _, covered in figures])
        print(f"| {case} |", " | ".join(f"{1e4 * error:,.1f} ({exact:.0%})" for error, exact, _ in figures), "|")
    print("| radii that cover the noise-free run |", " | ".join(f"{c:.0%}" for c in np.mean(coverage, axis=0)), "|")


if __name__ == "__main__":
    main()
