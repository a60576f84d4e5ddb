import re

from playwright.sync_api import expect

from dpviz.app.learn.syllabus import LESSONS, topic_of
from tests.browser.stage import STAGE, picture, press, repainted, visit


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def expect_lesson(page, slug):
    expect(page.get_by_role("heading", level=1)).to_have_text(LESSONS[slug].claim)


def test_a_newcomer_predicts_and_tries_every_lesson_in_order(page, server):
    visit(page, "/learn")
    logged = len(server.log())
    formula = page.get_by_role("button", name="Show the formula")
    home = formula.bounding_box()["y"]
    for number, lesson in enumerate(LESSONS.values()):
        question = lesson.question
        if number:
            button(page, "Next").click()
            expect(page).to_have_url(re.compile(rf"\?lesson={lesson.slug}$"))
        expect_lesson(page, lesson.slug)
        expect(page.locator(".st-key-topics [kind=secondary]")).to_contain_text(topic_of(lesson))
        is_right = number % 2 == 0
        button(page, question.options[question.right - (not is_right)]).click()
        expect(page.get_by_text(question.instruction)).to_be_visible()
        expect(page.locator(".feedback")).to_have_count(0)

        before = picture(page)
        with repainted(page):
            button(page, "Do it for me").click()
        verdict = "You were right." if is_right else "Not quite."
        expect(page.locator(".feedback")).to_have_text(f"{verdict} {question.explanation}")
        assert picture(page) != before

        assert formula.bounding_box()["y"] == home  # in every lesson, and while the figure still fills in
        expect(page.locator(".katex-display")).to_have_count(0)
        formula.click()
        expect(page.locator(".katex-display").first).to_be_in_viewport(ratio=1)
        expect(page.locator(".katex-error")).to_have_count(0)
        page.keyboard.press("Escape")
    expect(button(page, "Next")).to_have_count(0)
    assert "Traceback" not in server.log()[logged:]


def test_a_click_moves_adas_home_and_the_link_takes_her_to_explore(page):
    visit(page, "/learn?lesson=2")
    reading = page.locator(".reading")
    expect(reading).to_contain_text("a mode of her own")
    box = page.locator(f"{STAGE} .dpviz-picture").bounding_box()
    with repainted(page):
        page.mouse.click(box["x"] + 0.3 * box["width"], box["y"] + 0.5 * box["height"])
    expect(reading).to_contain_text("off by less than a metre")
    east = page.get_by_role("slider", name="east").get_attribute("aria-valuetext").removesuffix(" km")
    assert 4 < float(east) < 6

    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open in Explore").click()
    expect(opened.value.locator(STAGE)).to_be_visible()
    expect(opened.value.get_by_role("slider", name="km east")).to_have_attribute("aria-valuetext", east)


def test_the_game_keeps_score(page):
    visit(page, "/learn?lesson=game&epsilon=4")
    right = 0
    for played, guess in enumerate(("in", "not in", "in"), 1):
        button(page, f"She is {guess}").click()
        reading = page.locator(".reading")
        expect(reading).to_contain_text(f"in round {played} she was")
        was_right = f"she was {guess}." in reading.inner_text()
        right += was_right
        expect(reading).to_contain_text(re.compile(f"^{'Right' if was_right else 'Wrong'}:.* {right} of {played}\\."))


def test_runs_keep_coming_even_when_they_do_not_change_the_picture(page):
    visit(page, "/learn?lesson=sharing&climbers=16")
    expect(page.locator(".reading")).to_contain_text("over 12 runs")
    expect(page.get_by_role("progressbar")).to_have_count(0)


def test_the_url_holds_the_lesson_and_its_sliders_through_history_and_other_pages(page):
    visit(page, "/learn?lesson=steps&steps=8")
    press(page, "Steps", "ArrowRight")
    expect(page).to_have_url(re.compile(r"\?lesson=steps&steps=12$"))
    page.get_by_role("button", name="Clipping").click()
    expect_lesson(page, "clipping")
    page.go_back()
    expect(page.locator(".reading")).to_contain_text("With 12 steps")

    page.get_by_role("link", name="Explore", exact=True).click()
    expect(page.get_by_role("slider", name="Kernel order")).to_be_visible()
    page.get_by_role("link", name="Learn", exact=True).click()
    expect(page.locator(".reading")).to_contain_text("With 12 steps")
    expect(page).to_have_url(re.compile(r"\?lesson=steps&steps=12$"))


def test_a_request_that_still_carries_the_last_url_does_not_turn_the_page_back(page):
    visit(page, "/learn?lesson=steps")
    button(page, "Next").click()
    expect_lesson(page, "sharing")
    # As when a figure asks for more runs before the browser has heard of the new URL.
    page.evaluate("""() => {
        const send = WebSocket.prototype.send, [now, last] = ["lesson=sharing", "lesson=steps&&"];
        WebSocket.prototype.send = function (bytes) {
            const text = String.fromCharCode(...new Uint8Array(bytes)).replace(now, last);
            send.call(this, Uint8Array.from(text, (letter) => letter.charCodeAt(0)));
        };
    }""")
    question = LESSONS["sharing"].question
    button(page, question.options[0]).click()
    expect(page.get_by_text(question.instruction)).to_be_visible()


def test_a_broken_link_says_so_and_opens_the_first_lesson(page):
    visit(page, "/learn?lesson=nonesuch")
    expect(page.get_by_text("It names no lesson that exists.")).to_be_visible()
    expect_lesson(page, "modes")
