"""Rows, requests and files that the release tests share."""

import re

import numpy as np

from dpviz.data.reading import Table
from dpviz.release.publishing import Payer, publish
from dpviz.release.record import Column, Unit
from dpviz.release.request import release_request

CENTRES = np.array([[30.0, 20.0], [70.0, 60.0]])
COLUMNS = (Column("age", (0.0, 100.0)), Column("hours", (0.0, 90.0)))
ROW, PERSON = Unit("row"), Unit("person", "id")

# Planted in files, to be looked for in everything that comes out. The last is their number of good rows.
MARKERS = ("Quixotine", "ZEBRA-FINCH", "93.1415926", "7654321.5", "7,654,321", "24683", "24,683")
_GOOD_ROWS = 24_683


def rows(n=6000):
    return CENTRES[(np.arange(n) % 3 == 0).astype(int)] + np.random.default_rng(0).normal(0, 4, (n, 2))


def request(epsilon=1.0, delta=1e-6, task="modes", columns=COLUMNS, unit=ROW, **typed):
    return release_request(task, columns, unit, {"epsilon": epsilon, "delta": delta, **typed})


def release(ledger, asked=None, values=None, name="survey", budget=100.0, people=None):
    asked = asked or request()
    dates = tuple(column.name for column in asked.columns if column.is_date)
    table = Table(asked.names, rows() if values is None else values.copy(), dates, people)
    return publish(ledger, Payer(name, "header", budget, 0.01), asked, lambda: table)


def csv_bytes(n=6000):
    lines = (
        f"person-{i},{age:.3f},{hours:.3f},routine visit; nothing to note\n" for i, (age, hours) in enumerate(rows(n))
    )
    return f"id,age,hours,note\n{''.join(lines)}".encode()


def planted_csv():
    """Over a megabyte, with marked rows of every kind that a reader might complain about."""
    good = b"Quixotine,93.1415926,20,ZEBRA-FINCH\nQuixotine,7654321.5,20,out of bounds\n"
    bad = b'Quixotine,ZEBRA-FINCH,20,x\nQuixotine,"93.1415926,20,x\nQuixotine\n\xff\x00Quixotine,1,2,3,4,7654321.5\n'
    header, _, body = csv_bytes(_GOOD_ROWS - 2).partition(b"\n")
    return header + b"\n" + good + bad + body


def markers_in(content):
    """Counts are looked for as whole numbers, since their digits turn up by chance within long decimals."""
    content = content if isinstance(content, bytes) else content.encode()
    patterns = {marker: re.escape(marker).encode() for marker in MARKERS}
    patterns |= {count: rb"(?<![\w.,-])" + patterns[count] + rb"(?![\w.,-])" for count in MARKERS[-2:]}
    return [marker for marker, pattern in patterns.items() if re.search(pattern, content)]
