import re

from PIL import Image
from playwright.sync_api import expect

from tests.browser.link import SlowLink
from tests.browser.stage import STAGE, choose_data, picture, press, repainted, visit


def x_range(page):
    return page.locator(".js-plotly-plot").evaluate("plot => plot.layout.xaxis2.range")


def test_each_main_slider_changes_the_picture_and_the_url_brings_it_back(page, new_visitor):
    visit(page)
    expect(page.get_by_text("Found all 4 modes.")).to_be_visible()
    for name, parameter in (("ε", "epsilon"), ("Bandwidth", "bandwidth"), ("Kernel order", "order"), ("Clip", "clip")):
        slider = page.get_by_role("slider", name=name)
        expect(slider).to_be_in_viewport(ratio=1)
        before = picture(page)
        press(page, name, "PageDown" if name != "Kernel order" else "ArrowRight")
        assert picture(page) != before
        expect(page).to_have_url(re.compile(f"{parameter}="))
    expect(page.locator(STAGE)).to_be_in_viewport(ratio=1)

    friend = new_visitor()
    visit(friend, page.url)
    assert picture(friend) == picture(page)

    with repainted(page):
        page.go_back()
    expect(page.get_by_role("slider", name="Clip")).to_have_attribute("aria-valuetext", re.compile("automatic"))
    with repainted(page):
        page.locator(".dpviz-slider", has_text="Bandwidth").get_by_role("button", name="auto").click()
    expect(page).not_to_have_url(re.compile("bandwidth="))


def test_a_drag_repaints_before_release_and_keeps_the_zoom(page):
    visit(page)
    whole = x_range(page)
    page.locator(".dpviz-picture").press("+")
    expect(page.get_by_role("button", name="Reset zoom")).to_be_visible()
    zoomed = x_range(page)
    assert zoomed[1] - zoomed[0] < 0.8 * (whole[1] - whole[0])

    box = page.get_by_role("slider", name="ε").bounding_box()
    page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + 12)
    with repainted(page):
        page.mouse.down()
    with repainted(page):
        page.mouse.move(box["x"] + box["width"], box["y"] + 12)
    assert "epsilon" not in page.url
    page.mouse.up()
    expect(page).to_have_url(re.compile("epsilon=10"))
    assert x_range(page) == zoomed

    with repainted(page):
        page.get_by_role("button", name="New noise").click()
    page.get_by_role("button", name="Reset zoom").click()
    expect(page.get_by_role("button", name="Reset zoom")).to_be_hidden()
    assert x_range(page) == whole


def test_no_move_is_lost_when_several_sliders_move_faster_than_the_fits(page):
    visit(page, "/?data=cities")
    for name, keys in (("ε", ["Home", "End"]), ("Kernel order", ["ArrowRight"] * 2), ("Clip", ["Home", "End"])):
        page.get_by_role("slider", name=name).focus()
        for key in keys:
            page.keyboard.press(key)
    for parameter in ("epsilon=10", "order=6", "clip=5"):
        expect(page).to_have_url(re.compile(parameter))
    expect(page.get_by_role("slider", name="Kernel order")).to_have_attribute("aria-valuetext", "6")


def test_the_old_picture_fades_while_an_answer_is_late(page):
    link = SlowLink(page)
    visit(page)
    with repainted(page), link.holding_replies():
        page.get_by_role("slider", name="ε").press("Home")
        expect(page.locator(".dpviz-picture")).to_have_css("opacity", "0.35")
    expect(page.locator(".dpviz-picture")).to_have_css("opacity", "1")


def test_the_story_plays_by_itself_and_can_be_paused_scrubbed_and_stepped(new_visitor):
    page = new_visitor(reduced_motion="no-preference", color_scheme="dark")
    visit(page, "/?recipe=paper")
    caption = page.locator(".dpviz-caption")
    expect(caption).to_contain_text(re.compile(r"Start \d+ of"))
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()

    page.get_by_role("slider", name="Position in the story").fill("2")
    expect(caption).to_contain_text("chance to be a start")
    before = picture(page)
    page.get_by_role("button", name="Step forward").click()
    expect(caption).to_contain_text("Start 1 of")
    assert picture(page) != before


def test_clusters_and_regression_answer_to_the_same_sliders(page):
    visit(page)
    for task, words in (("Clusters", "Agreement with the classes"), ("Regression", "ordinary mean fit")):
        with repainted(page):
            page.get_by_role("radio", name=task).click()
        expect(page.get_by_text(words)).to_be_visible()
        before = picture(page)
        press(page, "ε", "PageDown")
        assert picture(page) != before


def test_more_columns_get_a_picker_and_one_column_a_curve(page):
    visit(page, "/?data=ten-columns&n=4000")
    page.get_by_role("combobox", name="Column up").click()
    with repainted(page):
        page.get_by_role("option").nth(4).click()
    expect(page).to_have_url(re.compile("up=5"))
    with repainted(page):
        choose_data(page, "One column")
    expect(page.locator(".ytitle")).to_have_text("density")


def test_folded_settings_and_the_overlay_of_noise_draws(page):
    visit(page, "/?recipe=paper&n=1000")
    page.get_by_role("button", name="More").click()
    press(page, "Starts", "Home")
    expect(page.get_by_text("too few starts")).to_be_attached()
    expect(page.locator(".dpviz-suggested")).to_have_text("Starts")
    page.keyboard.press("Escape")
    before = picture(page)
    page.get_by_text("30 draws").click()
    expect(page.get_by_text("0 of 30", exact=True)).to_be_visible()
    assert picture(page) != before


def test_a_broken_link_says_why_and_still_shows_a_picture(page):
    visit(page, "/?n=1e12&across=-1&hide=%3Cb%3E")
    expect(page.get_by_text("n must be a whole number from 10 to 1,000,000")).to_be_visible()
    visit(page, "/?n=50000&recipe=paper&steps=200&n_starts=256")
    expect(page.get_by_text("would take too long")).to_be_visible()
    expect(page).not_to_have_url(re.compile("steps"))


def test_a_teachers_link_fixes_the_data_and_hides_the_chosen_controls(page):
    visit(page, "/?data=minority")
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Bandwidth").click()
    link = page.locator("code", has_text="hide=data,bandwidth")
    visit(page, link.inner_text())
    expect(page.get_by_text("Three people in a hundred")).to_be_visible()
    expect(page.get_by_role("slider", name="Clip")).to_be_visible()
    expect(page.get_by_role("slider", name="Bandwidth")).to_have_count(0)
    expect(page.get_by_role("combobox", name="Data")).to_have_count(0)
    expect(page.get_by_role("radio", name="Regression")).to_have_count(0)


def test_a_story_opens_for_a_projector_and_saves_as_a_picture(page):
    visit(page, "/?story=work")
    expect(page.locator(".dpviz-slider")).to_have_count(1)
    expect(page.get_by_role("slider", name="ε")).to_be_in_viewport(ratio=1)
    press(page, "ε", "Home")
    expect(page.locator(".sentence")).to_contain_text("51 times in 100")

    with page.expect_download() as download:
        page.get_by_role("button", name="Save PNG").click()
    with Image.open(download.value.path()) as image:
        colors = {color for _, color in image.convert("RGB").getcolors(2**24)}
    assert {(0xE0, 0x66, 0x2B), (0x2F, 0x86, 0xD0)} <= colors

    page.get_by_role("button", name="Stories").click()
    with repainted(page):
        page.get_by_role("menuitem", name="Weekdays and weekends").click()
    expect(page.locator(".sentence")).to_contain_text("branches")
