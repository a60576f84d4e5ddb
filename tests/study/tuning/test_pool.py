import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from dpviz.errors import InputError
from dpviz.modes.settings import Settings
from dpviz.study.tuning import jobs
from dpviz.study.tuning.jobs import Job, Logbook
from dpviz.study.tuning.pool import Pool
from dpviz.study.tuning.sweeps import Sweep
from dpviz.study.tuning.trials import Run, Source, Trial
from dpviz.study.tuning.worker import Worker
from tests.study.tuning.benches import bench_for, finished

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def repeats(runs, has_truth=True, **settings):
    return Sweep("modes", Settings(**settings), (), runs, has_truth)


def new_job(study, key="corners"):
    return Job(Logbook(bench_for(key)), study)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.fixture(scope="module")
def pool():
    return Pool(2, idle_seconds=5)


@pytest.fixture
def workers(monkeypatch):
    """Those that are started during the test."""
    started = []
    monkeypatch.setattr("dpviz.study.tuning.pool.Worker", lambda: started.append(Worker()) or started[-1])
    return started


def test_workers_get_the_same_errors_as_this_process_on_each_of_many_data_sets(pool):
    logbooks = {key: Logbook(bench_for(key)) for key in ("corners", "one-column", "minority", "mixture")}
    for epsilon in (1, 2):  # a worker holds fewer data sets than these, so it is sent them again
        for key, logbook in logbooks.items():
            job = Job(logbook, repeats(2, epsilon=epsilon))
            pool.finish(job)
            expected = finished(bench_for(key), job.study)
            assert [job.readings[trial].error for trial in expected] == [r.error for r in expected.values()]


@pytest.mark.parametrize(("key", "task"), [("fork", "regression"), ("penguins", "clusters")])
def test_workers_take_every_task_and_real_rows(pool, key, task):
    bench = bench_for(key, 2000)
    job = Job(Logbook(bench), Sweep(task, Settings(), (), 1, bench.source.has_truth))
    pool.finish(job)
    ((trial, reading),) = job.readings.items()
    assert reading.error == pytest.approx(bench.read(trial).error)


def test_a_short_job_does_not_wait_for_a_long_one_and_a_stopped_one_keeps_its_runs(pool):
    long, short = new_job(repeats(20_000)), new_job(repeats(3))
    pool.submit(long)
    wait_until(lambda: long.readings)
    pool.finish(short)
    long.stop()
    wait_until(lambda: not long.logbook.claimed)
    done, wanted = long.progress
    assert 0 < done < wanted
    pool.finish(new_job(repeats(3)))
    assert long.progress == (done, wanted)


def test_a_job_that_nobody_watches_pauses(monkeypatch):
    job = new_job(repeats(1))
    job.resume()
    assert job.is_running
    monkeypatch.setattr(jobs, "monotonic", lambda: time.monotonic() + 60)
    assert not job.is_running


def test_no_trial_is_run_twice_for_two_jobs_on_one_logbook():
    logbook = Logbook(bench_for("corners"))
    first, second = Job(logbook, repeats(2)), Job(logbook, repeats(3))
    claimed = first.claim()
    assert [trial.run.seed for trial in second.claim()] == [2]
    first.work(claimed, lambda trials: logbook.bench.read_for(0, trials))  # time for one; the other is handed back
    assert [trial.run.seed for trial in second.claim()] == [1]
    assert Job(logbook, repeats(1)).is_finished


def test_an_error_in_a_worker_reaches_the_caller_and_spoils_no_other_job(pool):
    with pytest.raises(InputError, match="bandwidth must be one number"):
        pool.finish(new_job(repeats(1, bandwidth=(1, 1, 1))))
    job = new_job(repeats(2))
    pool.finish(job)
    assert job.progress == (2, 2)


def test_a_killed_worker_is_reported_then_replaced_and_an_idle_one_ends(workers):
    own, job = Pool(1, idle_seconds=0.3), new_job(repeats(20_000))
    own.submit(job)
    wait_until(lambda: workers)
    workers[0]._process.kill()
    wait_until(lambda: job.error)
    assert isinstance(job.error, ChildProcessError)
    own.finish(new_job(repeats(1)))
    wait_until(lambda: workers[1]._process.poll() is not None)


def test_a_worker_drops_the_rows_of_a_logbook_that_nobody_holds(workers):
    own, kept, removed = Pool(1, idle_seconds=5), new_job(repeats(1)), new_job(repeats(20_000))
    own.finish(kept)
    own.submit(removed)
    wait_until(partial(len, removed.readings))
    key, source, trials = removed.logbook.key, removed.logbook.bench.source, list(removed.readings)
    own.withdraw(removed)
    del removed
    (worker,) = workers
    wait_until(lambda: worker._held == [kept.logbook.key])
    own.finish(Job(kept.logbook, repeats(2)))
    worker._held.append(key)  # so that the rows are not sent again
    with pytest.raises(KeyError, match=key):
        worker.read_for(0, key, source, trials)
    worker._process.kill()


@on_linux
def test_a_worker_holds_rows_with_no_file_open():
    worker, source = Worker(), Source(bench_for("skewed").source.dataset)
    try:
        worker.read_for(0, "key", source, [Trial("modes", Run(Settings(), 0), Run.baseline(Settings()))])
        opened = [
            str(link.readlink()) for link in Path(f"/proc/{worker._process.pid}/fd").iterdir() if link.name != "2"
        ]
        assert all(name.startswith("pipe:") for name in opened)
    finally:
        worker.close()


@on_linux
def test_a_worker_ends_when_its_parent_is_killed():
    script = "from dpviz.study.tuning.worker import Worker; w = Worker(); print(w._process.pid, flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        assert is_alive(worker)
        os.kill(parent.pid, signal.SIGKILL)
    wait_until(lambda: not is_alive(worker))
