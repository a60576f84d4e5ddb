import pytest

from dpviz import limits
from dpviz.app.explore.effort import check_effort
from dpviz.data.catalogue import load
from dpviz.errors import InputError
from dpviz.modes.settings import Settings
from dpviz.study.lab import Lab


def test_only_a_users_own_slow_settings_are_refused(monkeypatch):
    lab = Lab(load("ten-columns"))
    with pytest.raises(InputError, match="too long"):
        check_effort(lab, Settings(recipe="paper", steps=200, n_starts=256))
    monkeypatch.setattr(limits, "MAX_LIVE_EFFORT", 1)
    check_effort(lab, Settings(recipe="paper", epsilon=5))
