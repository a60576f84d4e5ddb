"""Driving the stage from a test."""

from contextlib import contextmanager

from playwright.sync_api import expect

STAGE = "[data-dpviz-painted]"


def visit(page, path="/"):
    page.goto(path)
    expect(page.locator(STAGE).first).to_be_visible()


@contextmanager
def repainted(page):
    """Waits, after its block, until the stage shows a new result."""
    before = page.locator(STAGE).first.get_attribute("data-dpviz-painted")
    yield
    expect(page.locator(STAGE).first).not_to_have_attribute("data-dpviz-painted", before)


def press(page, slider, key):
    with repainted(page):
        page.get_by_role("slider", name=slider).press(key)


def picture(page):
    """The pixels on the stage's canvases."""
    return page.locator(f"{STAGE} canvas").evaluate_all("canvases => canvases.map(c => c.toDataURL()).join()")


def choose_data(page, title):
    box = page.get_by_role("combobox", name="Data")
    box.click()
    box.fill(title)  # the list renders only the options in view
    page.get_by_role("option", name=title).click()
