"""`dpviz audit`: attack this installation's own outputs, and report how large an ε they show."""

import argparse
import sys
from collections.abc import Callable

from dpviz.cli.options import Subparsers
from dpviz.errors import InputError

_VIOLATION = 1


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "audit",
        help="test the privacy claim by attacking it; reads no file",
        description="Run the method many times on made-up data, with and without one person, and try to tell the runs "
        "apart. Prints a lower bound on the real ε for each case, and exits with 1 if one exceeds the claim.",
        epilog="example, which must fail: dpviz audit --case paper --noise-share 0.1",
    )
    parser.add_argument("--case", action="append", metavar="NAME", help="one case; may be repeated (default: all)")
    parser.add_argument("--list", action="store_true", help="name the cases and stop")
    parser.add_argument(
        "--epsilon", type=_within(float, 0.1, 3), default=1.0, metavar="E", help="the claim (default: 1)"
    )
    parser.add_argument(
        "--runs",
        type=_within(int, 10, 2000),
        default=200,
        metavar="N",
        help="scored runs on each data set; half as many again teach the attacker (default: 200)",
    )
    parser.add_argument(
        "--noise-share",
        type=_within(float, 0.001, 1),
        default=1.0,
        metavar="X",
        help="plant a fault: add only this share of the noise",
    )
    parser.add_argument(
        "--seed", type=_within(int, 0, 2**63), metavar="S", help="repeatable, simulated noise (default: secure noise)"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from dpviz.study.audit import CONFIDENCE, audit, epsilon_bound
    from dpviz.study.audit_cases import CASES

    if args.list:
        print(*(f"{name:23}{case.about}" for name, case in CASES.items()), sep="\n")
        return 0
    names = args.case or list(CASES)
    if unknown := [name for name in names if name not in CASES]:
        raise InputError(f"There is no case {unknown[0]!r}. `dpviz audit --list` names them.")
    if epsilon_bound(args.runs, 0, args.runs, 0.0) <= args.epsilon:
        raise InputError(f"{args.runs} runs could never show more than ε = {args.epsilon:g}. Raise --runs.")

    print(f"{'case':23}{'epsilon claimed':17}{'shown':7}{'alarms true/false':19}{'verdict':9}best clue", flush=True)
    failures = 0
    for name in names:
        found = audit(CASES[name].game(args.epsilon), args.runs, args.seed, args.noise_share)
        failures += found.is_violation
        alarms, verdict = f"{found.true_alarms}/{found.false_alarms}", "FAIL" if found.is_violation else "pass"
        print(f"{name:23}{found.claimed:<17g}{found.shown:<7.2f}{alarms:19}{verdict:9}{found.rule.clue}", flush=True)
    print(
        f"{failures} of {len(names)} cases showed more than was claimed, each at {CONFIDENCE:.0%} confidence. "
        "An audit can expose a leak, but cannot prove that there is none.",
        file=sys.stderr,
    )
    return _VIOLATION if failures else 0


def _within(kind: type, least: float, most: float) -> Callable[[str], object]:
    def number(text: str) -> object:
        if not least <= kind(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least:g} to {most:g}, not {text}")
        return kind(text)

    return number
