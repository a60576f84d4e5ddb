import pytest

from dpviz.release.ledger import Ledger


@pytest.fixture
def ledger(tmp_path):
    return Ledger(tmp_path / "data" / "ledger.sqlite")
