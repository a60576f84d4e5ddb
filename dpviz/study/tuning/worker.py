"""A process that runs trials, and the handle to it.

Rows and trials travel by pipe, never by disk, and the process ends when the pipe closes, however its parent died.
multiprocessing would import the parent's main script again, which a notebook or a Streamlit app cannot allow.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from traceback import format_tb
from typing import NoReturn

from dpviz.limits import ONE_THREAD
from dpviz.study.tuning.trials import Bench, Reading, Source, Trial

_HELD_SOURCES = 3
_NICENESS = 5  # so that the server's own work, such as another visitor's slider, goes first

# The source's key, the source unless the worker holds it, the keys to go on holding, the time allowed, the trials.
Request = tuple[str, Source | None, list[str], float, Sequence[Trial]]


class Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=0,  # Ctrl+C is for the parent
        )
        if sys.platform != "win32":
            os.setpriority(os.PRIO_PROCESS, self._process.pid, os.nice(0) + _NICENESS)
        self._held: list[str] = []

    def read_for(self, seconds: float, key: str, source: Source, trials: Sequence[Trial]) -> list[Reading]:
        """`Bench.read_for` in the other process. After an exception, close the worker."""
        unseen = None if key in self._held else source
        self._held = [*(other for other in self._held if other != key), key][-_HELD_SOURCES:]
        return self._ask((key, unseen, self._held, seconds, trials))

    def forget(self, keys: Collection[str]) -> None:
        self._held = [key for key in self._held if key not in keys]
        self._ask(("", None, self._held, 0, ()))

    def _ask(self, request: Request) -> list[Reading]:
        assert self._process.stdin
        assert self._process.stdout
        try:
            pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
            reply: list[Reading] | Exception = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ChildProcessError("A worker process ended, perhaps for lack of memory.") from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self) -> None:
        with suppress(OSError), self._process:  # leaving the block closes the pipes and waits
            self._process.kill()


def _serve() -> NoReturn:
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    requests: SimpleQueue[Request] = SimpleQueue()
    Thread(target=_listen, args=[requests], daemon=True).start()
    benches: dict[str, Bench] = {}
    while True:
        key, source, held, seconds, trials = requests.get()
        benches = {name: bench for name, bench in benches.items() if name in held}
        reply: list[Reading] | Exception
        try:
            if source:
                benches[key] = Bench(source)
            reply = benches[key].read_for(seconds, trials) if trials else []
        except Exception as error:
            error.add_note("In a worker process:\n" + "".join(format_tb(error.__traceback__)))
            reply = error
        pickle.dump(reply, replies)
        replies.flush()


def _listen(requests: "SimpleQueue[Request]") -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)  # even in the middle of a run


if __name__ == "__main__":
    _serve()
