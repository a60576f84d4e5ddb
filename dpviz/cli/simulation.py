"""What `dpviz simulate` does once its options are parsed."""

import argparse
import csv
import sys

import numpy as np

from dpviz.cli.inputs import columns_from, settings_from, table_from
from dpviz.data.dates import date_text
from dpviz.errors import InputError
from dpviz.modes.tasks import curator_for, run_task
from dpviz.privacy.box import Box
from dpviz.privacy.noise import noise_for
from dpviz.privacy.rows import Rows


def simulate(args: argparse.Namespace) -> None:
    settings, columns = settings_from(args), columns_from(args)
    box = Box.of(tuple(np.array([c.bounds for c in columns]).T))
    table = table_from(args, strict=False)
    rows = Rows(table.values, box, groups=table.people, counts=table.counts)
    result = run_task(args.task or "modes", curator_for(rows, settings, noise_for(args.seed)), settings)
    csv.writer(sys.stdout, lineterminator="\n").writerows([table.columns, *result.modes.tolist()])
