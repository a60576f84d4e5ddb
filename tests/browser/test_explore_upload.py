import re

import numpy as np
from playwright.sync_api import expect

from tests.browser.stage import STAGE, choose_data, press, repainted, visit

MARKUP = '![x](/x.png) <a href="/y">y</a> www.example.com :smile:'


def upload(page, text, name="people.csv"):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})


def two_groups(header):
    rows = np.random.default_rng(0).normal([[30, 7200], [60, 7700]], [3, 40], (1000, 2, 2)).reshape(-1, 2)
    return "\n".join([header, *(f"{age:.1f};{pay:.1f}".replace(".", ",") for age, pay in rows)])


def test_an_upload_is_drawn_as_text_and_stays_out_of_urls_files_and_other_sessions(page, new_visitor, server):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    visit(page)
    choose_data(page, "Upload a file")
    upload(page, two_groups(f"age;{MARKUP}"), name="<i>people.csv")
    expect(page.get_by_text("<i>people.csv: 2,000 rows.")).to_be_visible()
    expect(page.get_by_text("Found both modes.")).to_be_visible()
    expect(page.locator(".ytitle")).to_have_text(MARKUP)
    expect(page.get_by_role("slider", name="Clip")).to_be_in_viewport(ratio=1)

    press(page, "Bandwidth", "ArrowLeft")
    press(page, "ε", "End")
    expect(page).to_have_url(f"{server.url}/?data=upload")

    page.get_by_role("button", name="Bounds").click()
    page.get_by_label("age to").fill("45")
    expect(page.get_by_test_id("stForm")).to_contain_text('![x](/x.png) <a href="/y">y</a>')
    expect(page.locator("[data-testid=stForm] :is(a, img), .verdict a, .js-plotly-plot a")).to_have_count(0)
    with repainted(page):
        page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("1,000 lie outside the bounds")).to_be_visible()
    page.keyboard.press("Escape")

    expect(page.get_by_role("button", name="Save PNG")).to_be_hidden()
    page.get_by_role("button", name="Share").click()
    page.get_by_text("This file is public").click()
    expect(page.get_by_role("button", name="Save PNG")).to_be_visible()
    page.keyboard.press("Escape")

    stranger = new_visitor()
    visit(stranger, page.url)
    expect(stranger.get_by_text("data of your own, which no link holds")).to_be_visible()
    assert "people.csv" not in stranger.content()

    page.get_by_role("link", name="Release").click()
    expect(page.locator(STAGE)).to_have_count(0)
    page.get_by_role("link", name="Explore").click()
    expect(page.get_by_text("1,000 lie outside the bounds")).to_be_visible()
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.get_by_text("Try it on a file of your own")).to_be_visible()
    assert all(url.removeprefix("blob:").startswith(server.url) for url in requested)
    assert not any(re.search(r"/x\.png", url) for url in requested)


def test_a_file_that_cannot_be_used_gets_a_message_and_the_next_one_works(page):
    visit(page)
    choose_data(page, "Upload a file")
    upload(page, "name,town\nAda,Leeds\nBo,York\n")
    expect(page.get_by_text("No column holds numbers or dates.")).to_be_visible()
    upload(page, "age,pay\n31,7\n", name="one.csv")
    expect(page.get_by_text("So few rows")).to_be_visible()
    expect(page.locator(STAGE)).to_be_visible()
    choose_data(page, "Four corners")
    expect(page.get_by_text("Found all 4 modes.")).to_be_visible()
