"""Running studies in the test's own process."""

from functools import cache
from math import inf

from dpviz.data.catalogue import load
from dpviz.study.tuning.jobs import Job, Logbook
from dpviz.study.tuning.trials import Bench, Source


@cache
def bench_for(key, n=None):
    dataset = load(key, n=n)
    return Bench(Source(dataset, key if dataset.origin == "simulated" else None))


def finished(bench, study):
    job = Job(Logbook(bench), study)
    while not job.is_finished:
        job.work_here(inf)
        assert job.error is None
    return job.readings
