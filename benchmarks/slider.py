"""Explore's slider latency, drag rate and frame rate, against a one-slider Streamlit app in the same run.

python -m benchmarks.slider [part of a case's name]
"""

import sys
import time
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.serving import ONE_SLIDER_APP, WINDOW, chromium_path, serving

PRESSES = 20
SECONDS = 3
CASES = {
    "modes, ε": ("", "ε"),
    "modes, bandwidth": ("", "Bandwidth"),
    "modes, clip bound": ("", "Clip"),
    "paper's recipe, ε": ("recipe=paper", "ε"),
    "paper's recipe, bandwidth": ("recipe=paper", "Bandwidth"),
    "clusters, ε": ("task=clusters", "ε"),
    "regression, ε": ("task=regression", "ε"),
    "world cities, ε": ("data=cities", "ε"),
    "ten columns, ε": ("data=ten-columns", "ε"),
    "a million rows, ε": ("n=1000000", "ε"),
    "a million rows, bandwidth": ("n=1000000", "Bandwidth"),
    "a million rows, paper's recipe, ε": ("n=1000000&recipe=paper", "ε"),
    "a million rows, paper's recipe, bandwidth": ("n=1000000&recipe=paper", "Bandwidth"),
    "a million rows, clusters, ε": ("n=1000000&task=clusters", "ε"),
    "a million rows, regression, ε": ("n=1000000&task=regression", "ε"),
    "a million rows, regression, bandwidth": ("n=1000000&task=regression", "Bandwidth"),
    "a million rows, three columns, ε": ("n=1000000&data=three-columns", "ε"),
    "a million rows, ten columns, ε": ("n=1000000&data=ten-columns", "ε"),
}

PAINTED = "document.querySelector('[data-dpviz-painted]')?.dataset.dpvizPainted"
TITLE = "document.querySelector('.gtitle')?.textContent"

# From the next key press to the end of the first frame in which `state` has changed.
_STOPWATCH = """() => { window.lap = new Promise(done => addEventListener("keydown", key => {
    const before = STATE;
    const look = () => STATE === before ? requestAnimationFrame(look)
                                        : setTimeout(() => done(performance.now() - key.timeStamp));
    look();
}, {once: true, capture: true})); }"""

_FRAME_RATE = """seconds => new Promise(done => {
    let frames = 0;
    const start = performance.now();
    const count = now => now - start > 1000 * seconds ? done(frames / seconds)
                                                      : (frames++, requestAnimationFrame(count));
    requestAnimationFrame(count);
})"""


def one_press(page, control, state, key):
    """The milliseconds from pressing `key` on `control` until the JavaScript expression `state` has changed."""
    control.focus()
    page.evaluate(_STOPWATCH.replace("STATE", state))
    page.keyboard.press(key)
    lap = page.evaluate("window.lap")
    page.wait_for_timeout(100)
    return lap


def next_stop(page, slider, state):
    """Time a press that reaches a value not seen before, so that no cache answers."""
    return one_press(page, slider, state, "Home" if slider.evaluate("s => s.value === s.max") else "ArrowRight")


def latency(page, slider, state):
    return median(next_stop(page, slider, state) for _ in range(PRESSES))


def drag_rate(page, slider):
    box = slider.bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 0.1 * box["width"], middle)
    page.mouse.down()
    before, start = int(page.evaluate(PAINTED)), time.monotonic()
    while (share := (time.monotonic() - start) / SECONDS) < 1:
        page.mouse.move(box["x"] + (0.9 - 0.8 * abs(2 * share - 1)) * box["width"], middle)
    updates = int(page.evaluate(PAINTED)) - before
    page.mouse.up()
    return updates / SECONDS


def main():
    wanted = sys.argv[1] if sys.argv[1:] else ""
    print("| case | key press to repaint, ms | one-slider app, ms | ratio | updates a second | frames a second |")
    print("|---|---|---|---|---|---|")
    with sync_playwright() as playwright, serving(ONE_SLIDER_APP) as least, serving() as server:
        browser = playwright.chromium.launch(executable_path=chromium_path(playwright))
        page, least_page = browser.new_page(viewport=WINDOW), browser.new_page(viewport=WINDOW)
        page.set_default_timeout(120_000)
        for case, (query, name) in CASES.items():
            if wanted not in case:
                continue
            least_page.goto(least.url)
            least_page.wait_for_function(TITLE)
            page.goto(f"{server.url}/?{query}")
            page.wait_for_function(PAINTED)
            frames = page.evaluate(_FRAME_RATE, 2 * SECONDS)
            slider = page.get_by_role("slider", name=name)
            slider.evaluate("s => s.value = Math.max(0, s.value - 10)")
            # In turns, so that whatever else the machine is doing slows both alike.
            turns = [
                (next_stop(page, slider, PAINTED), next_stop(least_page, least_page.get_by_role("slider"), TITLE))
                for _ in range(PRESSES)
            ]
            lap, reference = map(median, zip(*turns, strict=True))
            rates = f"{drag_rate(page, slider):.1f} | {frames:.0f}"
            print(f"| {case} | {lap:.0f} | {reference:.0f} | {lap / reference:.2f} | {rates} |", flush=True)


if __name__ == "__main__":
    main()
