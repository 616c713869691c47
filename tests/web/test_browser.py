import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.web.served import example

MARKUP = '<img src=x onerror=alert(1)>"'
PHONE = {"width": 320, "height": 640}
EVERY_KIND_OF_PAGE = [
    "/?q=compost&facet=Section=news&facet=Section=help&profile=abc",
    "/?sort=size",
    "/?q=zucchini",
    "/owner/",
    "/owner/report",
    "/owner/explain?url=/trimmed",
    "/nothing/here",
]


def choice(tab, value):
    return tab.locator(".category a").filter(has=tab.get_by_text(value, exact=True))


def test_searching_narrowing_sorting_and_paging_need_no_javascript(visit):
    tab = visit("/", java_script_enabled=False)
    heading, titles = tab.locator("h1"), tab.locator(".hit h2")
    tab.get_by_role("searchbox").fill("compost")
    tab.get_by_role("button", name="Search").click()
    expect(heading).to_contain_text("25 results")
    expect(tab.locator(".snippet mark")).to_have_text(["compost"] * 10)

    choice(tab, "news").click()
    expect(heading).to_contain_text("8 results")
    expect(choice(tab, "help")).to_have_text("help 8")
    choice(tab, "help").click()
    expect(heading).to_contain_text("16 results")
    tab.get_by_role("link", name="Newest").click()
    expect(titles.first).to_have_text("Note 24")
    tab.get_by_role("link", name="Next").click()
    second_page = [f"Note {n}" for n in (9, 7, 6, 4, 3, 1)]
    expect(titles).to_have_text(second_page)
    expect(visit(tab.url).locator(".hit h2")).to_have_text(second_page)

    tab.get_by_role("searchbox").fill("bay")
    tab.keyboard.press("Enter")
    expect(heading).to_have_text("16 results for “bay”")
    tab.get_by_role("link", name="Remove Section: news").click()
    expect(heading).to_contain_text("8 results")
    tab.get_by_role("link", name="Clear all").click()
    expect(heading).to_contain_text("24 results")


def test_a_visitor_chooses_one_profile_or_several(visit):
    tab = visit("/?q=compost")
    tab.get_by_role("link", name="shed", exact=True).click()
    expect(tab.locator("h1")).to_contain_text("1 result ")
    expect(tab.locator(".hit h2 a")).to_have_attribute("href", re.compile("^file://.*/tools.txt$"))
    tab.get_by_role("link", name="Search abc too").click()
    expect(tab.locator("h1")).to_contain_text("25 results")
    expect(tab.locator(".tabs [aria-current]")).to_have_text(["abc", "shed"])


def test_the_keyboard_alone_completes_a_word_and_keeps_its_place_among_categories(visit):
    tab = visit("/")
    box = tab.get_by_role("combobox")
    tab.keyboard.type("/comp")
    expect(tab.get_by_role("option").first).to_have_text("compost")
    tab.keyboard.press("ArrowDown")
    expect(box).to_have_value("compost")
    assert not Axe().run(tab).violations_count
    tab.keyboard.press("Escape")
    expect(box).to_have_value("comp")
    expect(tab.get_by_role("listbox")).to_be_hidden()
    tab.keyboard.type("o")
    expect(tab.get_by_role("option").last).to_have_text("All results for “compost”")
    tab.keyboard.press("ArrowUp")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text("25 results for “compost”")

    for _ in range(40):
        tab.keyboard.press("Tab")
        if tab.evaluate("document.activeElement.textContent") == "news 8":
            break
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_contain_text("8 results")
    expect(choice(tab, "news")).to_be_focused()


def test_a_misspelt_word_is_corrected_and_the_page_says_so(visit):
    tab = visit("/?q=compots")
    expect(tab.locator("h1")).to_have_text("25 results for “compost”")
    expect(tab.locator(".note")).to_have_text("Showing results for compost. Search instead for compots.")
    assert not Axe().run(tab).violations_count
    tab.get_by_role("link", name="compots").click()
    expect(tab.locator("h1")).to_have_text("No results for “compots”")
    tab.get_by_role("link", name="Remove Exactly as typed").click()
    expect(tab.locator("h1")).to_have_text("25 results for “compost”")


def test_crawled_and_typed_markup_stays_text(visit, site):
    tab = visit("/?q=zucchini", as_owner=True)
    expect(tab.locator(".hit h2")).to_have_text(f"Odd {MARKUP}")
    expect(tab.locator(".snippet")).to_contain_text(f"{MARKUP} zucchini")
    expect(tab.locator(".snippet mark")).to_have_text("zucchini")
    expect(tab.locator(".hit h2 a")).to_have_attribute("href", re.compile(re.escape(f"{site.url}/markup?a=")))
    choice(tab, f"{MARKUP} & a=b").click()
    expect(tab.locator(".chip")).to_contain_text(f"Author: {MARKUP} & a=b")
    expect(tab.locator("img")).to_have_count(0)
    tab.get_by_role("link", name="Explain").click()
    expect(tab.locator(".page-text")).to_contain_text(MARKUP)
    expect(tab.locator("img")).to_have_count(0)

    tab.goto(f'/?q=">{MARKUP}')
    expect(tab.locator("[name=q]")).to_have_value(f'">{MARKUP}')
    expect(tab.locator("img")).to_have_count(0)
    tab.goto("/?q=rhubarb")
    expect(tab.locator(".address")).to_have_text("javascript:alert(1)")
    expect(tab.locator(".hit h2 a")).to_have_count(0)


def test_on_a_phone_categories_fold_away(visit):
    tab = visit("/?q=compost", viewport=PHONE, has_touch=True, java_script_enabled=False)
    expect(tab.locator(".hit").first).to_be_in_viewport()
    expect(choice(tab, "news")).to_be_hidden()
    tab.get_by_text("Filters").tap()
    tab.get_by_text("6 more").tap()
    choice(tab, "Author 9").tap()
    expect(tab.locator("h1")).to_contain_text("2 results")
    expect(choice(tab, "Author 9")).to_be_visible()


def test_on_a_phone_filters_stay_open_and_targets_fit_a_finger(visit):
    tab = visit("/?q=compost&profile=abc&facet=Section=news", viewport=PHONE, has_touch=True, is_mobile=True)
    choice(tab, "news").tap()
    expect(tab.locator("h1")).to_contain_text("24 results")
    expect(choice(tab, "news")).to_be_visible()
    targets = tab.locator(":is(.tabs, .category, .sort, .pages) a:visible").all()
    assert min(target.bounding_box()[side] for target in targets for side in ("width", "height")) >= 44


@pytest.mark.parametrize("path", EVERY_KIND_OF_PAGE)
def test_a_page_is_accessible_in_light_and_dark_and_fits_a_phone(visit, path):
    tab, backgrounds = visit(path), set()
    for scheme, viewport in (("light", tab.viewport_size), ("dark", PHONE)):
        tab.emulate_media(color_scheme=scheme)
        tab.set_viewport_size(viewport)
        tab.evaluate("document.querySelectorAll('.filters details').forEach(fold => fold.open = true)")
        checked = Axe().run(tab)
        assert not checked.violations_count, checked.generate_report()
        assert tab.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        backgrounds.add(tab.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_the_manuals_style_sheet_restyles_the_running_page(visit, crawled):
    tab, sheet = visit("/?q=bay"), crawled.folder / "own.css"
    expect(tab.locator(".tag").first).to_be_visible()
    sheet.write_text(example("css"))
    try:
        tab.reload()
        expect(tab.locator(".hit h2 a").first).to_have_css("color", "rgb(27, 107, 58)")
        expect(tab.locator(".tag").first).to_be_hidden()
    finally:
        sheet.write_text("")
