"""The search page and the owner's view in a browser, with the index in a cluster and the ledger in PostgreSQL."""

import secrets

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.project import Project, wait_until
from tests.support.site import Site, page
from tests.web import test_browser as embedded
from tests.web.conftest import crawl_garden, garden
from tests.web.served import serving


@pytest.fixture(scope="module")
def site():
    site = Site(garden())
    yield site
    site.stop()


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, site, engine, cluster_url, postgresql_url):
    """The third crawl removes a page and finds a broken link on five others."""
    name = f"t{secrets.token_hex(5)}"
    project = Project(tmp_path_factory.mktemp("cluster"), name, cluster_url).configure(ledger=postgresql_url)
    crawl = crawl_garden(project, site)
    for n in (3, 6, 9, 12, 15):
        site.pages[f"/news/{n}"] = site.pages[f"/news/{n}"].replace("</body>", "<a href=../pests></a></body>")
    site.pages["/pests"] = 410
    site.pages["/"] = site.pages["/"].replace("</body>", "<a href=/draft></a></body>")
    site.pages["/draft"] = page("Draft", "Not for now.", head="<meta name=robots content=noindex>")
    crawl()
    # The searches of the other browser tests count on this page too.
    (project.folder / "tools.txt").write_text("Tools\n\nA fork for compost.")
    shed = Project(project.folder, f"{name}_shed", cluster_url)
    shed.configure(start_urls=[str(project.folder / "tools.txt")]).crawl()
    yield project
    for index in engine.indices.get_alias(index=f"*{name}*"):
        engine.indices.delete(index=index, ignore_unavailable=True)


@pytest.fixture(scope="module")
def server(crawled):
    with serving(crawled, crawled.name, f"{crawled.name}_shed") as server:
        yield server


def test_a_visitor_searches_narrows_sorts_and_pages(visit):
    embedded.test_searching_narrowing_sorting_and_paging_need_no_javascript(visit)


def test_a_visitor_gets_completions_and_corrections(visit):
    embedded.test_the_keyboard_alone_completes_a_word_and_keeps_its_place_among_categories(visit)
    embedded.test_a_misspelt_word_is_corrected_and_the_page_says_so(visit)


def test_markup_stays_text(visit, site):
    embedded.test_crawled_and_typed_markup_stays_text(visit, site)


def test_the_owner_goes_from_a_count_to_its_pages_and_their_explanation(visit, site):
    tab = visit("/owner/", viewport=embedded.PHONE)
    expect(tab.locator("tbody td:nth-child(3)")).to_have_text(["Done"] * 3)
    tab.get_by_role("link", name="1 removed").click()
    expect(tab.locator("#removed li p")).to_have_text([f"{site.url}/pests", "broken: HTTP 410"])
    expect(tab.locator("#changed li")).to_have_count(6)
    assert not Axe().run(tab).violations_count
    assert tab.evaluate("document.documentElement.scrollWidth") <= embedded.PHONE["width"]
    tab.locator("#removed a").click()
    expect(tab.locator("dl")).to_contain_text("broken: HTTP 410")

    tab.get_by_role("textbox").fill("/draft")
    tab.keyboard.press("Enter")
    expect(tab.locator(".notice")).to_contain_text("asks not to be indexed), so none of it is searchable")
    expect(tab.get_by_text("text is searchable")).to_have_count(0)
    tab.goto("/owner/explain?url=/trimmed")
    expect(tab.locator("del + small")).to_contain_text(["(ignore .ad)"] * 2)


def test_the_owner_sees_every_page_with_a_broken_link(visit):
    tab = visit("/owner/report")
    links = tab.locator("#broken_links li", has_text="/pests")
    links.get_by_text("and from 3 more").click()
    expect(links.locator("div a:visible")).to_have_count(6)
    expect(links.locator("code:visible")).to_have_text(["../pests"] * 5)


def test_the_owner_sees_what_a_visitor_searched_for_and_opened(visit, server, crawled, site):
    """With this ledger, no crawl has made the folder of the log."""
    visit("/?q=<b>xylophone</b>")
    visit("/?q=bay+24").get_by_role("link", name="Note 24").click()
    wait_until(lambda: f"bay 24->{site.url}/news/24" in server.as_owner("/owner/searches").texts("//code"))

    tab = visit("/owner/searches", viewport=embedded.PHONE)
    expect(tab.locator("#searches_without_hits li", has_text="<b>xylophone</b>")).to_contain_text("1 time, 0 hits")
    assert not Axe().run(tab).violations_count
    details = {row["search"]: row["detail"] for row in crawled.report()["frequent_searches"]}
    assert details["bay 24"] == "1 time, 1 hit, 1 result opened"
