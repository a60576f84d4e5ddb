import csv
import io
import json
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest

from dpviz.charts.release_figure import release_figure, value_text
from dpviz.errors import InputError
from dpviz.release.ledger import Ledger
from dpviz.release.record import Amount, Column, Unit
from dpviz.reports.release.card import card_html
from dpviz.reports.release.package import package_files, package_zip, read_package
from tests.release.samples import COLUMNS, PERSON, release, request, rows

HOSTILE = '=cmd|"/c calc"!A1 </script><img src=x onerror=alert(1)>'


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    return Ledger(tmp_path_factory.mktemp("ledger") / "ledger.sqlite")


@pytest.fixture(scope="module")
def made(ledger):
    release(ledger, request(0.5, unit=PERSON), budget=3.0)
    return release(ledger, request(1.0, unit=PERSON, columns=(COLUMNS[0], Column("hours")), n_modes=2), budget=3.0)


def test_the_card_tells_a_lay_reader_everything_that_they_sign(made):
    card = card_html(made, made.outcome)
    odds = ["73 times in 100", "82 times in 100", "95 times in 100"]  # this release, the running total, the budget
    told = ["share an id in “id”", "0.000001", "1.5", "Estimating bounds", "not protected", "Set by hand: n modes 2"]
    assert [words for words in [*odds, *told, "age 0 to 100", "opendp 0."] if words not in card] == []
    assert "<script" not in card
    assert "Caution" not in card


@pytest.mark.parametrize(
    "change",
    [{"running_total": Amount.of(8, 0)}, {"running_total": Amount.of(1, 0.01)}, {"follows_row_releases": True}],
)
def test_the_card_warns_when_the_promise_is_weak(made, change):
    assert "Caution" in card_html(replace(made, **change), made.outcome)


def test_the_json_uses_the_registrys_names_and_reads_back(made, tmp_path):
    (tmp_path / "results.json").write_bytes(content := package_files(made)["results.json"])
    registry = {"privacy_unit", "unprotected_quantities", "composition", "preprocessing_and_hyperparameter_tuning"}
    assert all(json.loads(content)[name] for name in registry | {"mechanisms"})
    assert json.loads(content)["privacy_parameters"] == {"epsilon": 1, "delta": 1e-6}
    assert read_package(tmp_path) == made


def test_the_csv_and_the_figure_show_the_recorded_modes(made):
    archive = ZipFile(io.BytesIO(package_zip(made)))
    table = list(csv.DictReader(io.StringIO(archive.read("results.csv").decode())))
    marks = release_figure(made.request.columns, made.outcome).data[-1]
    positions = [mode.position for mode in made.outcome.modes]
    assert [(float(row["age"]), float(row["hours"])) for row in table] == positions
    assert list(zip(marks.x, marks.y, strict=True)) == positions
    assert b'"showSendToCloud": false' in archive.read("figure.html")


@pytest.mark.parametrize(("task", "d"), [("modes", 1), ("clusters", 2), ("regression", 2), ("modes", 3), ("modes", 5)])
@pytest.mark.parametrize("n", [0, 6000])
def test_users_text_stays_text_in_every_kind_of_package(ledger, task, d, n):
    columns = [Column(f"{HOSTILE}{i}", (0.0, 100.0), is_date=i == 1) for i in range(d)]
    asked = request(task=task, columns=columns, unit=Unit("person", HOSTILE))
    files = package_files(release(ledger, asked, np.tile(rows(n), 3)[:, :d], name=HOSTILE))
    header = next(csv.reader(io.StringIO(files["results.csv"].decode())))
    assert header[0] == f"'{HOSTILE}0"
    assert not any(cell.startswith("=") for cell in header)
    for page in ("card.html", "figure.html"):
        assert b"&lt;img src=x" in files[page]
        assert b"<img src=x" not in files[page]
        assert b"\\u003cimg src=x" not in files[page]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"age,hours", "damaged"),
        (b'{"format": "dpviz-release", "version": 1, "release": {"id": 1}}', "damaged"),
        (b'{"format": "dpviz-release", "version": 2, "release": {}}', "newer dpviz"),
    ],
)
def test_another_file_is_not_taken_for_a_package(tmp_path, content, cause):
    (tmp_path / "results.json").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_package(tmp_path)


def test_a_package_whose_fields_disagree_is_called_damaged(made, tmp_path):
    document = json.loads(package_files(made)["results.json"])
    document["release"]["outcome"]["bounds"].pop()
    (tmp_path / "results.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="damaged"):
        read_package(tmp_path)


@pytest.mark.parametrize(
    ("value", "span", "text"),
    [(-73.98761, 0.3, "-73.9876"), (31867.8, 1e5, "31,900"), (-1e-9, 10, "0"), (3.14159e-12, 1e-11, "3.14e-12")],
)
def test_a_value_is_shown_as_finely_as_its_column_needs(value, span, text):
    assert value_text(value, Column("x"), span) == text
