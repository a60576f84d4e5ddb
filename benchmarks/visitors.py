"""Thirty visitors who each move a slider every two seconds, and the server's memory over many reruns and uploads.

    python -m benchmarks.visitors [reruns]

Half of the visitors work on an upload of their own. Latency is up to the last byte, without a browser's painting.
"""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np

from benchmarks.serving import serving
from benchmarks.visitor import Visitor

VISITORS = 30
PAUSE = 2.0
CHECKPOINTS = 4
UPLOADS, UPLOAD_ROWS = 40, 200_000


def marked_file(owner, n_rows):
    rows = np.random.default_rng(owner).normal([[0, 0], [6, 6]], 1, (n_rows // 2, 2, 2)).reshape(-1, 2)
    return "\n".join([f"owner{owner}x,y", *(f"{x:.3f},{y:.3f}" for x, y in rows.tolist())]).encode()


def megabytes(server):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.pid)])) / 1024


def crowd(server, reruns):
    moves, together, memory = -(-reruns // VISITORS), Barrier(VISITORS, timeout=300), {}

    def visit(number):
        visitor, rng, latencies, strangers = Visitor(server), np.random.default_rng(number), [], 0
        visitor.open()
        own = {str(number).encode()} if number % 2 else set()
        if own:
            visitor.upload("own.csv", marked_file(number, 3000))
        together.wait()
        time.sleep(PAUSE * number / VISITORS)
        for move in range(1, moves + 1):
            name, stops = ("bandwidth", (15, 28)) if rng.random() < 0.25 else ("epsilon", (0, 47))
            latencies.append(visitor.move_slider(name, int(rng.integers(*stops))))
            strangers += set(re.findall(rb"owner(\d+)x", visitor.heard)) != own
            if number == 0 and move % max(moves // CHECKPOINTS, 1) == 0:
                memory[move * VISITORS] = megabytes(server)
            time.sleep(max(PAUSE - latencies[-1], 0))
        visitor.stream.close()
        return latencies, len(visitor.errors), strangers

    with ThreadPoolExecutor(VISITORS) as pool:
        latencies, errors, strangers = zip(*pool.map(visit, range(VISITORS)), strict=True)
    middle, slow = 1000 * np.percentile(latencies, [50, 95])
    print(f"| latency over {np.size(latencies):,} moves, median and 95th percentile | {middle:.0f} ms, {slow:.0f} ms |")
    print(f"| errors | {sum(errors)} |\n| replies with data other than the visitor's own | {sum(strangers)} |")
    print(
        f"| memory after {', '.join(map(str, memory))} reruns | {', '.join(f'{m:.0f}' for m in memory.values())} MB |"
    )


def repeated_uploads(server):
    visitor, content, memory = Visitor(server), marked_file(0, UPLOAD_ROWS), {}
    visitor.open()
    for count in range(1, UPLOADS + 1):
        visitor.upload(f"{count}.csv", content)
        if visitor.errors or b"owner0x" not in visitor.heard:
            raise RuntimeError(f"Upload {count} was not drawn: {visitor.errors}")
        if count % (UPLOADS // CHECKPOINTS) == 0:
            memory[count] = megabytes(server)
    visitor.stream.close()
    sizes = ", ".join(f"{size:.0f}" for size in memory.values())
    print(f"| memory after {', '.join(map(str, memory))} uploads of {UPLOAD_ROWS:,} rows | {sizes} MB |")


def main():
    print(f"| {VISITORS} visitors | measured |\n|---|---|")
    with serving() as server:
        crowd(server, int(sys.argv[1]) if sys.argv[1:] else 2000)
        repeated_uploads(server)


if __name__ == "__main__":
    main()
