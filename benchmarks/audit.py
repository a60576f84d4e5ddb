"""Every audit case, on the real pipeline and with a tenth of its noise: `python -m benchmarks.audit`."""

import argparse

from dpviz.study.audit import audit
from dpviz.study.audit_cases import CASES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--runs", type=int, default=200, help="scored runs on each data set")
    parser.add_argument("--secure", action="store_true", help="draw secure noise instead of seeded noise")
    args = parser.parse_args()

    print("| case | what it covers | ε shown, real pipeline | ε shown, a tenth of the noise |\n|---|---|---|---|")
    violations = 0
    for name in args.cases:
        game = CASES[name].game()
        real, faulty = (audit(game, args.runs, None if args.secure else 1, share) for share in (1.0, 0.1))
        violations += real.is_violation
        cells = [f"{found.shown:.2f}{', caught' * found.is_violation}" for found in (real, faulty)]
        print(f"| `{name}` | {CASES[name].about} | {' | '.join(cells)} |", flush=True)
    if violations:
        raise SystemExit(f"The real pipeline showed more than its claim of ε = 1 in {violations} cases.")


if __name__ == "__main__":
    main()
