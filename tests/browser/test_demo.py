from dataclasses import replace

import pytest
from playwright.sync_api import expect

from dpviz.data.catalogue import load
from dpviz.modes.settings import Settings
from dpviz.reports.demo.page import demo_html
from dpviz.study.lab import Lab
from tests.browser.stage import STAGE, choose_data, picture, press, visit

MARKUP = "</script><b id=injected>x</b><!-- {{ 7 * 7 }} &amp;"


def open_offline(new_visitor, path, **options):
    """Returns the page, and a list that gathers whatever it asks of anywhere but its own file."""
    page, requests = new_visitor(offline=True, **options), []
    page.on("request", lambda request: request.url.startswith((path.as_uri(), "data:")) or requests.append(request.url))
    visit(page, path.as_uri())
    return page, requests


def save_from_explore(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Offline page").click()
    download.value.save_as(path)
    return path


@pytest.mark.parametrize(
    ("data", "task", "noun"),
    [("corners", "modes", "mode"), ("corners", "clusters", "cluster"), ("sines", "regression", "branch")],
)
def test_a_saved_page_plays_and_slides_with_the_network_off(new_visitor, tmp_path, data, task, noun):
    path = tmp_path / "demo.html"
    path.write_text(demo_html(Lab(load(data)), task, Settings(epsilon=2)), encoding="utf-8")
    offline, requests = open_offline(new_visitor, path, reduced_motion="no-preference")
    expect(offline.get_by_role("slider", name="Position in the story")).not_to_have_value("0")
    expect(offline.locator("#sentence")).to_contain_text(noun)
    expect(offline.locator("#sentence")).to_contain_text("88 times in 100")
    press(offline, "ε", "ArrowRight")
    before = picture(offline)
    press(offline, "ε", "Home")
    expect(offline.locator("#sentence")).to_contain_text("51 times in 100")
    assert picture(offline) != before
    assert not requests


def test_an_upload_can_be_saved_only_once_it_is_said_to_be_public(page, new_visitor, tmp_path):
    visit(page, "/?task=clusters")
    choose_data(page, "Upload a file")
    rows = "\n".join(["a,b", *(f"{a},{b}" for a, b in load("corners", n=300).values)])
    page.locator("input[type=file]").set_input_files(
        {"name": "ours.csv", "mimeType": "text/csv", "buffer": rows.encode()}
    )
    expect(page.get_by_text("ours.csv: 300 rows")).to_be_visible()
    page.get_by_role("button", name="Share").click()
    expect(page.get_by_role("button", name="Offline page")).to_be_disabled()
    page.get_by_text("This file is public").click()
    offline, _ = open_offline(new_visitor, save_from_explore(page, tmp_path / "demo.html"))
    expect(offline.get_by_role("heading", level=1)).to_have_text("ours.csv")
    expect(offline.locator("#sentence")).to_contain_text("cluster")


def test_names_that_look_like_markup_stay_text(new_visitor, tmp_path):
    dataset = replace(load("one-column", n=500), origin="upload", title=MARKUP, columns=(MARKUP,))
    path = tmp_path / "demo.html"
    path.write_text(demo_html(Lab(dataset), "modes", Settings(), is_public=True), encoding="utf-8")
    page, requests = open_offline(new_visitor, path)
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator(f"{STAGE} .xtitle")).to_have_text(MARKUP)
    expect(page.locator("#sentence")).to_contain_text(MARKUP)
    expect(page.locator("#injected")).to_have_count(0)
    assert not requests
