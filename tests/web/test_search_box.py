"""The manual's search box, pasted into another site."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.site import Reply
from tests.web.served import example
from tests.web.test_browser import MARKUP, PHONE

LAYOUTS = {
    "flex": "form { display: flex; align-items: center; height: 90px } input { flex: 1 }",
    "centred": "form { text-align: center }",
    "right-aligned": "form { float: right } button { display: none }",
    "clipped": "header { overflow: hidden; height: 30px; transform: translateX(9px) } main { position: relative }",
    "styled": "body *, #page a { font: 40px/3 serif !important; float: left !important; margin: 9px !important }",
}


@pytest.fixture
def host(visit, server, site):
    def open_page(css="", charset="utf-8", **options):
        box = example("html").replace("https://search.abc.com", server.url).replace(' accept-charset="utf-8"', "")
        html = f"<!doctype html><html lang=en><title>Host</title><style>{css}</style>"
        html += f"<body id=page><header>{box}</header><main style='height: 200vh'><h1>Host</h1></main>"
        site.pages["/box"] = Reply(body=html, headers={"Content-Type": f"text/html; charset={charset}"})
        return visit(f"{site.url}/box", **options)

    return open_page


def test_a_completion_leads_to_the_search_page(host):
    tab = host()
    tab.get_by_role("combobox").press_sequentially("comp")
    tab.get_by_role("option", name="compost", exact=True).click()
    expect(tab.locator("h1")).to_have_text("24 results for “compost”")


def test_the_keyboard_leads_straight_to_a_page_whose_text_stays_text(host, site):
    tab = host()
    box, page = tab.get_by_role("combobox"), tab.get_by_role("option", name=f"Odd {MARKUP}")
    box.press_sequentially("zucch")
    expect(page.locator("searchbot-match")).to_have_text("zucchini")
    expect(tab.locator("img")).to_have_count(0)
    expect(tab.get_by_role("status")).to_have_text("3 suggestions")
    box.press("ArrowDown")
    box.press("ArrowDown")
    expect(box).to_have_attribute("aria-activedescendant", page.get_attribute("id"))
    checked = Axe().run(tab)
    assert not checked.violations_count, checked.generate_report()
    box.press("Enter")
    expect(tab).to_have_url(f"{site.url}/markup?a=1&b=2")


def test_a_page_opens_at_its_section(host, site):
    tab = host()
    tab.get_by_role("combobox").fill("lettu")
    tab.get_by_role("option", name="Pests › Slugs").click()
    expect(tab).to_have_url(f"{site.url}/pests#slugs")


def test_it_says_when_it_corrects_or_finds_nothing_and_links_to_no_script(host):
    tab = host()
    tab.get_by_role("combobox").fill("rhubrab")
    expect(tab.locator("searchbot-summary")).to_have_text("Showing results for “rhubarb”")
    expect(tab.get_by_role("option")).to_have_text(["All results for “rhubarb”"])
    tab.get_by_role("combobox").fill("qxzvw")
    expect(tab.locator("searchbot-summary")).to_have_text("No results")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_list_lies_under_the_input_and_looks_the_same_on_any_page(host, layout):
    tab = host(LAYOUTS[layout])
    box, last = tab.get_by_role("combobox"), tab.get_by_role("option").last
    for window in (tab.viewport_size, PHONE):
        tab.set_viewport_size(window)
        box.fill("")
        before = box.bounding_box()
        box.fill("zucch")
        last.hover()  # fails if it is clipped or covered
        panel = tab.locator("searchbot-panel").bounding_box()
        assert box.bounding_box() == before
        assert 0 <= panel["y"] - before["y"] - before["height"] <= 10
        assert 0 <= panel["x"] <= before["x"] + 10
        assert (
            min(before["x"] + before["width"], window["width"]) - 10 <= panel["x"] + panel["width"] <= window["width"]
        )
        assert last.bounding_box()["height"] == 35


def test_accents_survive_a_latin_1_page(host):
    tab = host(charset="iso-8859-1")
    tab.get_by_role("combobox").fill("café Łódź")
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_contain_text("“café Łódź”")
