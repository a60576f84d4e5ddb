import sys
from decimal import Decimal
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from benchmarks.serving import serving
from dpviz.modes.settings import Settings
from dpviz.modes.settings_file import SettingsFile, TunedOn
from dpviz.release.ledger import Ledger
from tests.browser.stage import press
from tests.release.samples import csv_bytes, markers_in, planted_csv

EACH_ROW = "Each row is a different person"

# A temporary file has no name to look for afterwards, so this server logs each one as it is opened.
WATCHED_SERVER = """
import os, sys
from dpviz.cli import main
def watch(event, details):
    if event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR):
        print("opened for writing:", details[0], flush=True)
sys.addaudithook(watch)
main()
"""


@pytest.fixture
def ledger(server):
    return Ledger(server.folder / "ledger.sqlite")


def upload(place, content, name="people.csv"):
    place.locator("input[type=file]").last.set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def fill_in(page, content, dataset, columns=("age", "hours")):
    upload(page, content)
    enter(page, "Data set’s name in the ledger", dataset)
    expect(page.get_by_text(f"for “{dataset}”").first).to_be_visible()
    for number, column in enumerate(columns, start=1):
        choose(page, "Columns", column)
        page.keyboard.press("Escape")
        expect(page.get_by_placeholder("to", exact=True)).to_have_count(number)


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path()


def test_only_a_press_of_the_button_is_charged(page, new_visitor, ledger):
    page.goto("/release")
    fill_in(page, csv_bytes(), "unnamed")
    expect(page.get_by_role("button", name="Release", exact=True)).to_be_disabled()
    page.get_by_text(EACH_ROW).click()
    enter(page, "ε of this release", "0.2")
    enter(page, "Total ε, set once", "0.4")
    expect(page.get_by_text("Total ε of 0.4")).to_be_visible()
    enter(page, "Data set’s name in the ledger", "presses")  # which must not bring the defaults back
    expect(page.get_by_text("Total ε of 0.4 for “presses”")).to_be_visible()
    page.get_by_role("button", name="Spend ε = 0.2 and release").dblclick()
    first = download(page, "Table as CSV").read_text()
    assert first.startswith("age,hours,")
    assert download(page, "Table as CSV").read_text() == first

    second_tab = new_visitor()
    second_tab.goto(page.url)
    second_tab.reload()
    assert ZipFile(download(second_tab, "Download the package")).read("results.csv").decode() == first
    expect(second_tab.frame_locator("iframe").get_by_text("Could anyone tell")).to_be_visible()
    second_tab.get_by_role("tab", name="New release").click()
    expect(second_tab.get_by_text("never written to disk")).to_be_visible()  # the first tab's file is not here
    assert len(ledger.releases("presses")) == 1

    page.get_by_role("tab", name="New release").click()
    page.get_by_role("button", name="Spend ε = 0.2 and release").click()
    expect(page.get_by_role("button", name="modes in age and hours").nth(1)).to_be_visible()
    page.get_by_role("tab", name="New release").click()
    expect(page.get_by_text("budget is spent")).to_be_visible()
    expect(page.get_by_role("button", name="and release")).to_have_count(0)
    assert len({release.outcome.modes for release in ledger.releases("presses")}) == 2


def test_planted_values_are_in_no_page_message_log_export_or_file(page, server):
    heard = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: heard.append(frame)))
    page.on("console", lambda message: heard.append(message.text))
    page.goto("/release")
    upload(page, planted_csv().partition(b"\n")[2])
    expect(page.get_by_text("may be somebody's row")).to_be_visible()
    heard.append(page.content())

    fill_in(page, planted_csv(), "planted")
    page.get_by_text("A person can have several rows").click()
    choose(page, "Column with each person’s id", "id")
    page.get_by_role("button", name="and release").click()
    package = ZipFile(download(page, "Download the package"))

    stored = [path.read_bytes() for path in server.folder.rglob("*") if path.is_file()]
    assert any(b"noisy map" in frame for frame in heard if isinstance(frame, bytes))
    assert any(b"planted" in content for content in stored)
    for content in [
        *heard,
        page.url,
        *(f.content() for f in page.frames),
        *map(package.read, package.namelist()),
        *stored,
    ]:
        assert markers_in(content) == []


def test_refused_settings_lead_to_stand_in_data_and_those_tuned_on_it_come_back_to_the_same_form(page, ledger):
    page.goto("/release")
    fill_in(page, csv_bytes(), "tuning")
    page.get_by_text(EACH_ROW).click()
    choose(page, "Settings", "From a settings file")
    expect(page.get_by_text("Add a settings file")).to_be_visible()
    upload(page, SettingsFile("modes", Settings(), TunedOn("upload")).to_json().encode(), "settings.json")
    expect(page.get_by_text("tuned on uploaded rows")).to_be_visible()
    expect(page.get_by_role("button", name="and release")).to_have_count(0)

    page.get_by_role("button", name="Try settings on stand-in data first").click()
    page.get_by_role("button", name="Spend ε = 0.5 on stand-in data").click()
    page.get_by_role("button", name="Tune on it").click()
    expect(page.locator(".subject")).to_contain_text("Stand-in for tuning")
    expect(page.locator(".dpviz-chart .point").first).to_be_visible()
    expect(page.get_by_text("Make stand-in data")).to_have_count(0)
    page.get_by_role("link", name="Change the data").click()
    expect(page.get_by_text("Stand-in rows drawn")).to_be_visible()
    press(page, "ε", "End")

    page.get_by_role("link", name="Release").click()
    expect(page.get_by_text("which is more than is left")).to_be_visible()
    page.get_by_role("button", name="Spend ε = 1.5 and release").click()
    expect(page.frame_locator("iframe").get_by_text("tuned on stand-in data")).to_be_visible()
    stand_in, release = ledger.releases("tuning")
    assert release.running_total.epsilon == Decimal(2)
    assert release.outcome.bounds == stand_in.outcome.bounds
    assert "bounds" not in [stage.name for stage in release.outcome.stages]

    page.get_by_role("tab", name="New release").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.get_by_text("never written to disk")).to_be_visible()


def test_a_question_comes_before_the_charge_and_a_hostile_name_stays_text(page, server):
    name = "![x](/fetched) <img src=/fetched> :red[a]"
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto("/release")
    fill_in(page, f"id;{name}\n".encode() + b"1;2,5\n1;3,5\n" * 1500, name, [name])
    page.get_by_text(EACH_ROW).click()
    expect(page.get_by_text("does not show the decimal mark")).to_be_visible()
    page.get_by_text("Comma: 1.234,5").click()
    page.get_by_role("button", name="and release").click()
    expect(page.get_by_role("heading", name=f"in {name}")).to_be_visible()
    expect(page.locator(".xtitle")).to_have_text(name)
    assert [url for url in fetched if "fetched" in url or not url.startswith((server.url, "data:", "blob:"))] == []


def test_a_large_upload_opens_no_file_for_writing(page):
    with serving((sys.executable, "-B", "-c", WATCHED_SERVER, "--no-browser", "--port")) as server:
        page.goto(f"{server.url}/release")
        expect(page.get_by_text("never written to disk")).to_be_visible()
        before = server.log()
        upload(page, planted_csv())
        expect(page.get_by_text(EACH_ROW)).to_be_visible()
        assert server.log() == before


def test_a_visitor_who_comes_through_a_proxy_gets_neither_uploader_nor_ledger(new_visitor):
    page = new_visitor(extra_http_headers={"X-Forwarded-Host": "localhost"})
    page.goto("/release?release=1")
    expect(page.get_by_text("Release is switched off")).to_be_visible()
    expect(page.locator("input[type=file]")).to_have_count(0)
    expect(page.get_by_role("tab")).to_have_count(0)


def test_dates_and_the_decimal_mark_are_assumed_openly_until_they_are_stated(page):
    page.goto("/release")
    fill_in(page, csv_bytes().replace(b"age", b"visit_date", 1), "dated", columns=["visit_date"])
    page.get_by_text(EACH_ROW).click()
    expect(page.get_by_text("order of day, month and year")).to_be_visible()
    page.get_by_text("dates", exact=True).click()
    expect(page.get_by_role("button", name="and release")).to_be_enabled()

    expect(page.get_by_text("If that is wrong")).to_contain_text("decimal")
    page.get_by_role("button", name="How to read the file").click()
    choose(page, "Decimal mark", "Comma: 1.234,5")
    expect(page.get_by_text("If that is wrong")).to_have_count(0)
