import subprocess
import sys

import pytest

from dpviz.cli import main

HEAVY = {"numpy", "pandas", "pyarrow", "scipy", "sklearn", "streamlit", "opendp", "plotly"}


@pytest.mark.parametrize("words", [["--help"], ["simulate", "--help"]])
def test_help_imports_nothing_heavy(words):
    command = [sys.executable, "-X", "importtime", "-m", "dpviz", *words]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "usage: dpviz" in run.stdout
    assert "dpviz.cli" in imported
    assert not imported & HEAVY


@pytest.mark.parametrize(("words", "call"), [([], (None, True)), (["--port", "8600", "--no-browser"], (8600, False))])
def test_without_a_command_the_app_starts(monkeypatch, words, call):
    calls = []
    monkeypatch.setattr("dpviz.app.launch.launch", lambda *arguments: calls.append(arguments))
    assert main(words) == 0
    assert calls == [call]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--port", "70000"], "65535"),
        (["simulate", "f.csv"], "--column"),
        (["simulate", "f.csv", "--column", "x=0:1", "--epsilon", "much"], "--epsilon"),
        (["simulate", "f.csv", "--column", "x=0:1", "--person-column", "a", "--count-column", "b"], "not allowed"),
    ],
)
def test_a_wrong_option_is_one_line(capsys, words, cause):
    with pytest.raises(SystemExit, match="2"):
        main(words)
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
