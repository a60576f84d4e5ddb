"""The files in version-1/ stand for what users keep. They must go on opening, so never make them anew."""

import shutil
from decimal import Decimal
from pathlib import Path

import pytest

from dpviz.modes.settings_file import read_settings
from dpviz.release.accounts import BudgetSpentError
from dpviz.release.ledger import Ledger
from dpviz.release.record import Amount
from dpviz.reports.release.package import package_files, read_package
from tests.release.samples import PERSON, request

STORED = Path(__file__).parent / "version-1"


@pytest.fixture
def old_ledger(tmp_path):
    return Ledger(Path(shutil.copy(STORED / "ledger.sqlite", tmp_path)))


def test_a_version_1_ledger_keeps_its_releases(old_ledger):
    releases = old_ledger.releases("survey")
    assert [release.request.kind for release in releases] == ["modes", "regression", "stand-in", "modes", "clusters"]
    assert [len(package_files(release)) for release in releases[:3]] == [4, 4, 4]
    assert "too little data" in releases[3].failure
    assert releases[4].outcome is None


def test_a_version_1_ledger_keeps_its_balance(old_ledger):
    assert old_ledger.account("survey").left == Amount(Decimal("0.5"), Decimal("0.000006"))
    with pytest.raises(BudgetSpentError):
        old_ledger.charge("survey", "header", request(0.6, unit=PERSON), None, None)
    assert old_ledger.charge("survey", "header", request(0.5, unit=PERSON), None, None).id == 6


def test_a_version_1_package_gives_the_same_results(old_ledger):
    release = read_package(STORED)
    assert release == old_ledger.release(1)
    assert package_files(release)["results.csv"].decode() == (STORED / "results.csv").read_text(encoding="utf-8")


def test_a_version_1_settings_file_opens():
    saved = read_settings(STORED / "settings.json")
    assert (saved.task, saved.settings.bandwidth, saved.tuned_on.origin) == ("modes", (4.0, 5.0), "stand-in")
