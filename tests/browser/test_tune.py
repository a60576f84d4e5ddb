import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from dpviz.modes.settings_file import read_settings
from tests.browser.link import SlowLink
from tests.browser.stage import STAGE, choose_data, press, visit

MARKUP = "<img src=/x.png>![x](/x.png)"


def ask(page, question):
    page.locator(".st-key-questions").get_by_text(question).click()
    expect(page.get_by_role("heading", name=question)).to_be_visible()


def go_to(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return started.value.path()


def stop(page):
    """Returns the number of runs that are done."""
    page.get_by_role("button", name="Stop").click()
    return int(page.get_by_text("runs, stopped").inner_text().split()[0].replace(",", ""))


def click_cell(page, across, up):
    x = page.locator(".dpviz-chart .xtick").get_by_text(across, exact=True).bounding_box()
    y = page.locator(".dpviz-chart .ytick").get_by_text(up, exact=True).bounding_box()
    page.mouse.click(x["x"] + x["width"] / 2, y["y"] + y["height"] / 2)


def test_a_sweep_fills_in_lets_others_work_stops_and_is_kept(page, new_visitor):
    page.goto("/tune?steps=150")  # far too slow to finish during the test
    expect(page.locator(".dpviz-chart .point").first).to_be_visible()
    expect(page.get_by_text("leak information")).to_be_in_viewport(ratio=1)
    other = new_visitor()
    visit(other)
    press(other, "ε", "ArrowLeft")

    done = stop(page)
    runs = pd.read_csv(download(page, "CSV"))
    assert 0 < done < 400
    assert {"epsilon", "recipe", "seed", "error", "succeeded", "floor"} <= set(runs)
    assert len(runs) >= done - 2  # the floors are a column
    assert download(page, "Save PNG").read_bytes().startswith(b"\x89PNG")

    ask(page, "Does the theory hold?")
    expect(page.locator(".dpviz-chart")).to_contain_text("Kernel order 8")
    ask(page, "Where does the error come from?")
    expect(page.locator(".dpviz-chart")).to_contain_text("Smoothing bias")
    ask(page, "What does privacy cost?")
    assert stop(page) >= done


def test_the_csv_arrives_over_a_slow_link_while_others_work(page, new_visitor):
    link = SlowLink(page)
    page.goto("/tune?data=one-column")
    expect(page.get_by_role("button", name="CSV")).to_be_visible()
    other = new_visitor()
    visit(other)
    with page.expect_download() as started, link.holding_replies():
        page.get_by_role("button", name="CSV").click()
        for _ in range(8):
            press(other, "ε", "ArrowLeft")
    assert "error" in pd.read_csv(started.value.path())


def test_a_click_on_the_heat_map_opens_that_cell_in_explore(page):
    page.goto("/tune?data=one-column&ask=settings&x=kernel_order&y=clip")
    expect(page.get_by_text("Best cell")).to_be_visible()
    click_cell(page, "4", "0.7")
    expect(page.locator(STAGE)).to_be_visible()
    assert parse_qs(urlsplit(page.url).query) == {"data": ["one-column"], "kernel_order": ["4"], "clip": ["0.7"]}

    go_to(page, "Tune")
    expect(page.get_by_text("kernel order 4 · clip bound 0.7")).to_be_visible()
    expect(page.get_by_text("Best cell")).to_be_visible()


def test_a_recommended_epsilon_goes_into_the_settings_file_and_the_snippet(page):
    page.goto("/tune?data=one-column&ask=need&seed=5")
    page.get_by_label("Target error").fill("0.25")
    page.get_by_label("Target error").press("Enter")
    expect(page.get_by_text("runs came within 0.25")).to_be_visible()
    epsilon = float(re.search(r"[\d.]+\d", page.get_by_text("You need").inner_text())[0])
    page.get_by_role("button", name="Use ε").first.click()
    expect(page).to_have_url(re.compile(f"epsilon={epsilon:g}"))

    page.get_by_role("button", name="Take away").click()
    expect(page.locator("pre")).to_contain_text(f"epsilon={epsilon}")
    file, names = read_settings(download(page, "Settings file")), {}
    assert (file.settings.epsilon, file.tuned_on.title) == (epsilon, "One column")
    exec(page.locator("pre").inner_text(), names)
    assert (names["model"].epsilon, names["model"].random_state) == (epsilon, 5)


def test_an_upload_is_tuned_and_pinned_but_stays_out_of_links_snippets_and_other_sessions(page, new_visitor, server):
    rows = np.random.default_rng(0).normal([[30, 7200], [60, 7700]], [3, 40], (500, 2, 2)).reshape(-1, 2)
    text = "\n".join(["age,secret pay", *(f"{age:.1f},{pay:.1f}" for age, pay in rows)])
    visit(page)
    choose_data(page, "Upload a file")
    file = {"name": f"{MARKUP}.csv".replace("/", ""), "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("Found both modes.")).to_be_visible()
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Pin this run").first.click()
    expect(page.get_by_role("button", name="Unpin").first).to_be_visible()
    page.keyboard.press("Escape")

    go_to(page, "Tune")
    ask(page, "Which settings?")
    expect(page.locator(".subject")).to_contain_text(file["name"])
    expect(page.get_by_text("Best cell")).to_be_visible()
    click_cell(page, "2", page.locator(".dpviz-chart .ytick").nth(5).text_content())
    expect(page.get_by_text("Private, ε = 2")).to_be_visible()
    assert page.url == f"{server.url}/?data=upload"

    go_to(page, "Tune")
    ask(page, "Compare")
    expect(page.locator(".traits b")).to_contain_text(["ε = 1", "ε = 2", "bandwidth"])
    expect(page.locator(".dpviz-chart")).to_contain_text("of 30")
    page.get_by_role("button", name="Take away").click()
    saved = download(page, "Settings file")
    assert read_settings(saved).tuned_on.origin == "upload"
    assert "secret" not in saved.read_text()
    assert not re.search(r"secret|img|[1-9]", page.locator("pre").inner_text())

    other = new_visitor()
    other.goto(page.url)
    expect(other.locator(".traits").first).to_contain_text("Four corners")
    assert "secret" not in other.content()
    assert not [path for path in server.folder.rglob("*") if path.is_file() and b"secret pay" in path.read_bytes()]
