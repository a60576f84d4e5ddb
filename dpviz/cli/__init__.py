"""The `dpviz` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from dpviz.cli import audit, release, simulate
from dpviz.cli.options import advice_for
from dpviz.errors import InputError

COMMANDS = (simulate, release, audit)

_BAD_INPUT = 2
_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_BAD_INPUT, f"dpviz: {message} (see {self.prog} --help)\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="dpviz", description="Find the modes of data under differential privacy. With no command, start the app."
    )
    parser.add_argument("--port", type=_port, metavar="N", help="serve the app on this port")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(run=_start_app)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for command in COMMANDS:
        command.add_parser(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    try:
        status = args.run(args) or 0
        sys.stdout.flush()
        return status
    except InputError as error:
        print("dpviz:", " ".join(f"{error} {advice_for(error)}".split()), file=sys.stderr)
        return _BAD_INPUT
    except MemoryError:
        print("dpviz: Out of memory. Use fewer rows, or a table of cells and counts.", file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # as in `dpviz ... | head`; Python would flush, and fail, once more on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _port(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 65535:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 to 65535, not {text!r}")
    return int(text)


def _start_app(args: argparse.Namespace) -> None:
    from dpviz.app.launch import launch

    launch(args.port, not args.no_browser)
