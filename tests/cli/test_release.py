import re
import shlex
from pathlib import Path

import pytest

from dpviz.cli import main, releasing
from dpviz.modes.settings import Settings
from dpviz.modes.settings_file import SettingsFile, TunedOn
from dpviz.release.ledger import Ledger
from tests.release.samples import csv_bytes, markers_in, planted_csv

RELEASE = "release people.csv --column age=0:100 --column hours=0:90 --epsilon 1"
PACKAGE = ["card.html", "figure.html", "results.csv", "results.json"]


@pytest.fixture
def dpviz(tmp_path, monkeypatch, capfd):
    """Runs a command in a folder that holds people.csv, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DPVIZ_LEDGER", str(tmp_path / "ledger.sqlite"))
    Path("people.csv").write_bytes(csv_bytes())
    return lambda words: (main(shlex.split(words)), *capfd.readouterr())


def files_in(folder):
    return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


def spent():
    return sum(account.spent.epsilon for account in Ledger().accounts())


def test_each_call_is_a_new_charge_until_the_budget_is_spent(dpviz):
    status, out, err = dpviz(f"{RELEASE} --budget 2 --out a/first")
    assert (status, list(files_in("a/first"))) == (0, PACKAGE)
    assert out == Path("a/first/results.csv").read_text()
    assert "One row, which is taken to be one person" in err

    Path("people.csv").unlink()
    Path("renamed.csv").write_bytes(csv_bytes(6001).replace(b"age", b" AGE ", 1))
    again = RELEASE.replace("people", "renamed")
    assert dpviz(f"{again} --out second")[1] not in ("", out)
    status, out, err = dpviz(f"{again} --budget 2 --out third")
    assert (status, out, spent()) == (2, "", 2)
    assert "cannot pay" in err
    assert not Path("third").exists()


def test_a_past_release_is_listed_and_reopens_for_free_without_the_file(dpviz):
    dpviz(f"{RELEASE} --budget 1 --dataset Survey --ledger other.sqlite --out first")
    Path("people.csv").unlink()
    assert re.fullmatch(r"Survey: ε = 0, .*\n +1 .* modes in age and hours\n", dpviz("ledger --ledger other.sqlite")[1])
    assert dpviz("reopen 1 --ledger other.sqlite --out second")[0] == dpviz("reopen first --out third")[0] == 0
    assert files_in("first") == files_in("second") == files_in("third")
    assert "no release 1" in dpviz("reopen 1 --out fourth")[2]


def test_stand_in_data_costs_its_share_once_and_can_be_simulated_on(dpviz):
    words = "stand-in people.csv --column age=0:100 --column hours=0:90 --share 0.25 --budget 2 --out"
    assert dpviz(f"{words} first")[0] == 0
    assert "nothing is charged" in dpviz(f"{words} second")[2]
    assert (spent(), files_in("first")) == (0.5, files_in("second"))
    assert dpviz("simulate first/stand-in.csv --column age=0:100 --column hours=0:90")[1].count("\n") >= 3


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (f"{RELEASE} --out out", "--budget"),
        (f"{RELEASE} --budget 0.5 --out out", "cannot pay"),
        (f"{RELEASE} --budget 2 --out people.csv", "Cannot write"),
        (f"{RELEASE} --budget 2 --out people.csv/below", "Cannot write"),
        (f"{RELEASE} --budget 2 --out dangling", "Cannot write"),
        (f"{RELEASE} --budget 2 --out used", "will not replace"),
        (f"{RELEASE} --budget 2 --out out --ledger people.csv", "ledger"),
        (f"{RELEASE} --budget 2 --out out --decimal point --ledger people.csv/below", "ledger"),
        (f"{RELEASE} --budget 2 --out out --person-column who", "no column 'who'"),
        (f"{RELEASE} --budget 2 --out out --date-column note --column note", "--date-order"),
        (f"{RELEASE} --budget 2 --out out --settings tuned.json", "tuned on uploaded rows"),
        (f"{RELEASE} --budget 2 --out out --header-row 2 --delimiter comma", "somebody's row"),
        (f"{RELEASE} --budget 2 --out out --dataset ' '", "name"),
        ("release people.csv --column age --budget 2 --out out", "--epsilon"),
        ("stand-in people.csv --column age --budget 2 --share 25 --out out", "--share"),
    ],
)
def test_a_mistake_is_one_line_and_costs_and_changes_nothing(dpviz, words, cause):
    Path("tuned.json").write_text(SettingsFile("modes", Settings(), TunedOn("upload")).to_json())
    Path("dangling").symlink_to("nowhere")
    Path("used").mkdir()
    Path("used/results.csv").write_text("precious")
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    status, out, err = dpviz(words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


def test_a_seed_is_not_an_option(dpviz):
    with pytest.raises(SystemExit, match="2"):
        dpviz(f"{RELEASE} --budget 2 --out out --seed 1")


def test_a_folder_that_fails_after_the_charge_loses_nothing(dpviz, monkeypatch):
    monkeypatch.setattr(releasing, "check_folder", lambda *_: None)
    status, _, err = dpviz(f"{RELEASE} --budget 2 --out people.csv")
    assert status == 2
    assert dpviz(re.search("`dpviz (.*)`", err)[1])[0] == 0
    assert (list(files_in("DIR")), spent()) == (PACKAGE, 1)


def test_messages_and_status_are_the_same_whatever_the_rows(dpviz):
    seen = set()
    for number, content in enumerate([csv_bytes(0), csv_bytes(1), csv_bytes(0) + b'\xff"\n,,\n1,NaN,1e999,x\n']):
        Path("people.csv").write_bytes(content)
        status, _, err = dpviz(f"{RELEASE} --budget 2 --ledger {number}.sqlite --out {number}")
        told = [
            line for line in err.splitlines() if not line.startswith(("Release 1:", "Nothing stood", "The package"))
        ]
        seen.add((status, *told))
    assert len(seen) == 1
    assert seen.pop()[0] == 0


@pytest.mark.parametrize(
    "command", ["release --epsilon 1", "release --epsilon 1 --task regression", "stand-in --share .5"]
)
def test_planted_values_are_in_no_message_export_or_ledger(dpviz, command):
    Path("people.csv").write_bytes(planted_csv())
    assert len(markers_in(planted_csv())) == 4
    status, *said = dpviz(
        f"{command} people.csv --column age=0:100 --column hours --person-column id --budget 2 --out o"
    )
    assert status == 0
    for content in [*said, *dpviz("ledger")[1:], Path("ledger.sqlite").read_bytes(), *files_in("o").values()]:
        assert markers_in(content) == []


def test_a_column_named_like_a_date_is_asked_about_before_anything_is_spent(dpviz):
    words = "release people.csv --epsilon 1 --budget 3 --column"
    Path("people.csv").write_bytes(b"id,visit_date\n" + b"1,2024-01-31\n" * 50)
    status, _, err = dpviz(f"{words} visit_date --out asked")
    assert (status, spent()) == (2, 0)
    assert "--date-column NAME or --number-column NAME" in err

    Path("people.csv").write_bytes(csv_bytes().replace(b"age", b"visit_date", 1))
    assert dpviz(f"{words} visit_date --number-column visit_date --out said")[0] == 0
    assert dpviz(f"{words} visit_date=0:100 --out implied")[0] == 0


@pytest.mark.parametrize(("options", "is_told"), [("", True), ("--decimal point", False)])
def test_an_assumed_decimal_mark_is_told(dpviz, options, is_told):
    status, _, err = dpviz(f"{RELEASE} --budget 2 --out out {options}")
    assert (status, '"1,625" is 1625' in err) == (0, is_told)


def test_bounds_that_could_not_be_found_name_dates_as_a_cause(dpviz):
    Path("people.csv").write_bytes(b"id,admitted\n" + b"1,2024-01-31\n" * 50)
    failures = [dpviz(f"release people.csv --epsilon 1 --budget 3 --column admitted --out {n}")[2] for n in range(3)]
    assert any("If it holds dates" in failure for failure in failures)  # noise alone passes for a crowd now and then
