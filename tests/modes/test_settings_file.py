import json

import pytest

from dpviz.data.catalogue import load
from dpviz.data.dataset import Dataset
from dpviz.errors import InputError
from dpviz.modes.settings import Settings
from dpviz.modes.settings_file import SettingsFile, TunedOn, read_settings

SAVED = SettingsFile("clusters", Settings(epsilon=0.5, bandwidth=(1.0, 2.5)), TunedOn("stand-in", "größe", ("x", "y")))


def edited(**changes):
    return json.dumps(json.loads(SAVED.to_json()) | changes).encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_reads_the_same(encoding, tmp_path):
    path = tmp_path / "settings.json"
    path.write_text(SAVED.to_json(), encoding=encoding)
    assert read_settings(path) == SAVED


def test_nothing_of_an_upload_is_recorded_but_the_fact():
    corners = load("corners", n=10)
    upload = Dataset("patients.csv", "upload", ("hiv", "age"), corners.values, corners.low, corners.high)
    assert TunedOn.of(upload) == TunedOn("upload")
    assert TunedOn.of(corners) == TunedOn("simulated", corners.title, corners.columns)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"x,y\n1,2\n", "not valid JSON"),
        (b"[" * 50_000, "not valid JSON"),
        (b"[1]", "not a dpviz settings file"),
        (b" " * 200_000, "at most"),
        (edited(version=2), "Upgrade"),
        (edited(task="sorting"), "task"),
        (edited(tuned_on={}), "lacks a field"),
        (edited(tuned_on={"origin": "elsewhere"}), "origin"),
        (edited(settings={"random_state": 1}), "does not know"),
        (edited(settings={"epsilon": -1}), "epsilon"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_its_cause_named(content, cause):
    with pytest.raises(InputError, match=cause):
        read_settings(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.json"):
        read_settings(tmp_path / "absent.json")
