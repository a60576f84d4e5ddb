"""From the command to the first picture in a browser with an empty cache, against a one-slider Streamlit app.

python -m benchmarks.startup
"""

import time
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.serving import DPVIZ, ONE_SLIDER_APP, WINDOW, chromium_path, serving

ROUNDS = 5
APPS = {"one-slider Streamlit app": (ONE_SLIDER_APP, ".gtitle"), "dpviz": (DPVIZ, "[data-dpviz-painted]")}


def seconds_to_picture(browser, command, picture):
    with browser.new_context(viewport=WINDOW) as context:
        page = context.new_page()
        start = time.monotonic()
        with serving(command) as server:
            page.goto(server.url, wait_until="commit")
            page.wait_for_function("picture => document.querySelector(picture)", arg=picture, timeout=120_000)
            return time.monotonic() - start


def main():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(playwright))
        rounds = [[seconds_to_picture(browser, *app) for app in APPS.values()] for _ in range(ROUNDS)]
    medians = [median(times) for times in zip(*rounds, strict=True)]
    print(f"| app | seconds to the first picture, median of {ROUNDS} | ratio |\n|---|---|---|")
    for name, seconds in zip(APPS, medians, strict=True):
        print(f"| {name} | {seconds:.2f} | {seconds / medians[0]:.2f} |")


if __name__ == "__main__":
    main()
