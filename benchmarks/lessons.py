"""How long each lesson takes to paint, against a one-slider Streamlit app in the same run.

python -m benchmarks.lessons [part of a lesson's name]
"""

import sys
import time
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.serving import ONE_SLIDER_APP, WINDOW, chromium_path, serving
from benchmarks.slider import PAINTED, TITLE, latency, one_press
from dpviz.app.learn.syllabus import FIRST, LESSONS

MOST_PRESSES = 8
# Moving on can replace the stage and its counter, and the gap between two stages is no new picture.
PICTURE = f"""(window.picture = {PAINTED}
    ? {PAINTED} + document.querySelector('.dpviz-picture').ariaLabel : window.picture)"""


def seconds_until(page, condition):
    start = time.monotonic()
    page.wait_for_function(condition)
    return time.monotonic() - start


def first_visits(page, lesson):
    """The median press over stops new to this lesson, and the last one's filling in. Lessons 3 and 4 share runs."""
    described = lesson.sliders[0]
    at = list(described.stops).index(described.value)
    left, right = at, len(described.stops) - 1 - at
    key, room = ("ArrowLeft", left) if left > right else ("ArrowRight", right)
    slider = page.get_by_role("slider", name=described.title)
    laps = []
    for _ in range(min(room, MOST_PRESSES)):
        laps.append(one_press(page, slider, PAINTED, key))
        filling = seconds_until(page, "!document.querySelector('progress')")
    return median(laps), filling


def main():
    wanted = sys.argv[1] if sys.argv[1:] else ""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(playwright))
        page = browser.new_page(viewport=WINDOW, reduced_motion="reduce")
        page.set_default_timeout(120_000)
        with serving(ONE_SLIDER_APP) as server:
            page.goto(server.url)
            page.wait_for_function(TITLE)
            reference = latency(page, page.get_by_role("slider"), TITLE)
        print("| lesson | Next to paint, ms | ratio | key press to repaint, ms | ratio | then filling in, s |")
        print("|---|---|---|---|---|---|")
        print(f"| one-slider Streamlit app | | | {reference:.0f} | 1 | |")
        with serving() as server:
            page.goto(f"{server.url}/learn")
            page.wait_for_function(PAINTED)
            for slug, lesson in LESSONS.items():
                opening = "| |"
                if lesson is not FIRST:
                    lap = one_press(page, page.get_by_role("button", name="Next"), PICTURE, "Enter")
                    opening = f"| {lap:.0f} | {lap / reference:.2f}"
                page.get_by_role("heading", name=lesson.claim).wait_for()
                if wanted in slug:
                    seconds_until(page, "!document.querySelector('progress')")
                    lap, filling = first_visits(page, lesson)
                    print(f"| {slug} {opening} | {lap:.0f} | {lap / reference:.2f} | {filling:.1f} |", flush=True)


if __name__ == "__main__":
    main()
