"""Real processes that race on one ledger, or die in the middle of a release."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from pathlib import Path

import pytest

from dpviz.errors import InputError
from dpviz.reports.release.package import package_files
from tests.release import samples

PRELUDE = """
import sys, time
from pathlib import Path
from dpviz.release import ledger as module, publishing
from dpviz.release.accounts import BudgetSpentError
from tests.release import samples
ledger = module.Ledger(Path(sys.argv[1]))
def pause(*_):
    print("paused", flush=True)
    sys.stdin.readline()
"""

RACER = """
check, charge = module.Account.check, module.Ledger.charge
module.Account.check = lambda *given: (check(*given), time.sleep(0.1))  # widens any gap between check and charge
module.Ledger.charge = lambda *given: pause() or charge(*given)
for _ in range(2):
    try:
        samples.release(ledger, samples.request(0.3), budget=2.0)
    except BudgetSpentError:
        pass
"""


@contextmanager
def running(script, ledger):
    command = [sys.executable, "-c", PRELUDE + script, str(ledger.path)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_four_racing_processes_spend_the_budget_and_no_more(ledger):
    with ExitStack() as stack:
        racers = [stack.enter_context(running(RACER, ledger)) for _ in range(4)]
        for _ in range(2):  # first they race to make the ledger, then for the last two releases that it can pay for
            assert [racer.stdout.readline() for racer in racers] == ["paused\n"] * 4
            for racer in racers:
                print(file=racer.stdin, flush=True)
        assert [racer.wait() for racer in racers] == [0] * 4
    assert ledger.account("survey").spent.epsilon == Decimal("1.8")
    assert len({release.outcome.modes for release in ledger.releases("survey")}) == 6


def kill_at(pause, ledger):
    with running(f"{pause}\nsamples.release(ledger)", ledger) as process:
        assert process.stdout.readline() == "paused\n"


def test_a_process_killed_at_its_first_query_has_paid_and_harms_no_other_release(ledger):
    earlier = samples.release(ledger)
    kill_at("from dpviz.privacy.curator import Curator; Curator._pay = pause", ledger)
    assert ledger.account("survey").spent.epsilon == 2
    assert ledger.release(1) == earlier
    with pytest.raises(InputError, match=r"interrupted.*stays spent"):
        package_files(ledger.release(2))
    assert samples.release(ledger).running_total.epsilon == 3


def test_a_process_killed_while_writing_leaves_the_ledger_whole_and_unlocked(ledger):
    earlier = samples.release(ledger)
    kill_at("module._release = pause", ledger)
    assert ledger.releases("survey") == [earlier]
    assert samples.release(ledger).running_total.epsilon == 2
