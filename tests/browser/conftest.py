"""One server and one browser for each test process."""

import os
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import WINDOW, chromium_path, serving

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = chromium_path(playwright)
        if path is None:
            refuse = pytest.fail if os.environ.get("CI") else pytest.skip
            refuse("Browser tests need Chromium: install it, or run `playwright install chromium`.")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def server(browser):
    """For other settings, start one of your own with `serving(env=...)`."""
    with serving() as running:
        yield running


@pytest.fixture
def new_visitor(browser, server):
    """Makes pages that share nothing. Stories do not autoplay, unless it is given reduced_motion="no-preference"."""
    errors = []
    with ExitStack() as stack:

        def visitor(**options):
            defaults = {"base_url": server.url, "viewport": WINDOW, "reduced_motion": "reduce"}
            page = stack.enter_context(browser.new_context(**defaults | options)).new_page()
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", lambda error: errors.append(error))
            return page

        yield visitor
    assert not errors


@pytest.fixture
def page(new_visitor):
    return new_visitor()
