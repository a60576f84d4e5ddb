"""A 10 x 10 heat map of 10 runs a cell, in the app and in the library, beside 1,000 separate fits.

python -m benchmarks.sweep [ROWS ...]
"""

import sys
from time import perf_counter

from playwright.sync_api import sync_playwright

from benchmarks.serving import WINDOW, chromium_path, serving
from dpviz import PrivateMeanShift
from dpviz.data.catalogue import load
from dpviz.reports.sweep import sweep

SIZES = (5000, 1_000_000)
MANY_ROWS = 100_000  # from here, every tenth separate fit is timed and stands for ten


def in_the_app(browser, n):
    """Seconds from a click on Tune to its first picture, and from a click on the question to the first and last map."""
    with serving() as server, browser.new_context(viewport=WINDOW, reduced_motion="reduce") as visitor:
        page = visitor.new_page()
        page.set_default_timeout(600_000)
        page.goto(f"{server.url}/?n={n}")
        page.wait_for_selector("[data-dpviz-painted]")

        def seconds_until(*conditions):
            start = perf_counter()
            return [
                page.wait_for_function(f"!!document.querySelector('{c}')") and perf_counter() - start
                for c in conditions
            ]

        page.get_by_role("link", name="Tune").click()
        laps = seconds_until(".dpviz-chart .point")
        page.get_by_text("Which settings?").click()
        return laps + seconds_until(".dpviz-chart .hm", ".dpviz-chart[aria-busy=false] .hm")


def in_the_library(n):
    start = perf_counter()
    frame, _ = sweep("corners", ("epsilon", "bandwidth"), n=n, runs=10)
    return perf_counter() - start, frame


def separate_fits(n, frame):
    data, stride = load("corners", n=n), 10 if n >= MANY_ROWS else 1
    start = perf_counter()
    for run in frame[::stride].itertuples():
        settings = {"epsilon": run.epsilon, "bandwidth": run.bandwidth, "random_state": run.seed}
        PrivateMeanShift(bounds=(data.low, data.high), **settings).fit(data.values)
    return stride * (perf_counter() - start)


def main():
    sizes = [int(size) for size in sys.argv[1:]] or SIZES
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(playwright))
        laps = {n: in_the_app(browser, n) for n in sizes}
    print(
        "| rows | Tune's first picture, s | first heat map, s | whole heat map, s | against the first row "
        "| `sweep`, s | 1,000 separate fits, s | fits / `sweep` |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for n, (arrival, first, whole) in laps.items():
        library, frame = in_the_library(n)
        fits = separate_fits(n, frame)
        print(
            f"| {n:,} | {arrival:.2f} | {first:.2f} | {whole:.1f} | {whole / laps[sizes[0]][-1]:.1f} "
            f"| {library:.1f} | {fits:.1f} | {fits / library:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
