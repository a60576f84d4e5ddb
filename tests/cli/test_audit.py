import pytest

from dpviz.cli import main
from dpviz.study.audit_cases import CASES


def test_the_list_names_every_case(capsys):
    assert main(["audit", "--list"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(CASES)


def test_the_real_pipeline_passes_with_secure_noise(capsys):
    # Failing would take 19 or 20 true alarms of 20 and no false one, which ε = 1 allows under once in a million.
    assert main(["audit", "--case", "paper-starts", "--runs", "20"]) == 0
    printed = capsys.readouterr()
    assert " pass " in printed.out
    assert "0 of 1 cases" in printed.err


def test_a_planted_fault_fails_with_status_1(capsys):
    assert main(["audit", "--case", "empty", "--runs", "24", "--noise-share", "0.02", "--seed", "0"]) == 1
    assert " FAIL " in capsys.readouterr().out


@pytest.mark.parametrize(("words", "advice"), [("--case nowhere", "--list"), ("--runs 10", "Raise --runs")])
def test_an_audit_that_could_not_run_or_could_not_fail_is_refused(words, advice, capsys):
    assert main(["audit", *words.split()]) == 2
    assert advice in capsys.readouterr().err


@pytest.mark.parametrize("words", ["--epsilon nan", "--epsilon 0", "--runs 1e9", "--noise-share 0", "--seed -1"])
def test_a_value_out_of_range_names_its_option(words, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["audit", *words.split()])
    assert words.split()[0] in capsys.readouterr().err
