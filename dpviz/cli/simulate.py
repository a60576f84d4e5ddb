"""`dpviz simulate`: a repeatable run on a file, for trying settings. It is not private."""

import argparse

from dpviz.cli.options import Subparsers, add_data_options, add_settings_options


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "simulate",
        help="try settings on a file, with repeatable noise; not for publishing",
        description="Print as CSV what a private run would find. The noise comes from a seed, so the output is not "
        "private: publish with `dpviz release`.",
        epilog="example: dpviz simulate people.csv --column age=0:100 --column income=0:200000 --epsilon 1 --seed 0",
    )
    add_data_options(parser)
    add_settings_options(parser)
    parser.add_argument(
        "--seed", type=int, default=0, metavar="S", help="the same seed gives the same noise (default: 0)"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from dpviz.cli.simulation import simulate

    simulate(args)
