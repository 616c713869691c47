"""Which pages only lead to others, and which addresses are plain actions."""

import pytest

from searchbot.rules.pages.link_pages import LinkedText, is_folder_listing, is_link_page
from searchbot.rules.urls.logout import is_plain_action
from tests.support.site import prose

SITE = "https://www.abc.com"


def text(title, *lines, links=()):
    """A line is a text, or a link as (target, words). Words that start with # are a heading."""
    words = [line if isinstance(line, str) else line[1] for line in lines]
    labels = {SITE + line[0]: [line[1].lstrip("#")] for line in lines if not isinstance(line, str)}
    headings = [title, *(one[1:] for one in words if one.startswith("#"))]
    content = "\n".join([title, *(one.lstrip("#") for one in words)])
    return LinkedText(title, content, headings, [*labels, *(SITE + link for link in links)], labels)


LINKS = [(f"/post-{n}", prose(n, 4)) for n in range(5)]
TEASERS = [line for target, words in LINKS for line in ((target, f"#{words}"), prose(target))]


def choices(path):
    return [f"{path}&{name}={value}" for name in ("colour", "size", "cloth") for value in (1, 2)]


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("/tag/tides/", text("Tides", *TEASERS)),
        ("/tag/tides/", text("Tides", *TEASERS[:2])),
        ("/blog/page/2/", text("Blog", *TEASERS)),
        ("/2024/05/", text("May", *TEASERS)),
        ("/?cat=3", text("News", "What is new.", *LINKS)),
        ("/list.php?id=3&page=2", text("Items", "Page 2 of 7", *LINKS)),
        ("/2024/05/03/", text("3 May", *TEASERS)),
        ("/wiki/Category:Tides", text("Tides", "Five pages are in this category.", *LINKS)),
        ("/shop?brand=1", text("Shop", *LINKS, links=choices("/shop?brand=1"))),
    ],
)
def test_a_list_at_a_listings_address_only_leads_on(path, page):
    assert is_link_page(SITE + path, page)


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("/manual/contents.html", text("Contents", *LINKS)),
        ("/tag/tides/", text("Tides", prose(1, 80), *TEASERS)),
        ("/tags/video", text("Video", ("/tags/video", "#The video tag"), prose(1, 80))),
        ("/tags/video", text("Video", *(prose(n, 5) for n in range(30)), *LINKS)),
        ("/category/news/best-knots", text("Best knots", *TEASERS)),
        ("/archives/123", text("A photo", *LINKS)),
        ("/story/page/2", text("Story", ("/category/sea/", "#At sea"), prose(1, 80))),
        ("/topic?t=5&start=20", text("Knots", ("/topic?p=7", "#Re: Knots"), prose(1, 80))),
        ("/threads/knots/page-2", text("Knots", ("/members/7", "#Ann Berg"), prose(1, 80))),
        ("/authors/ann", text("Ann", "Ann is the harbour master, and writes about tides.", LINKS[0])),
        ("/authors/ann", text("Ann", "Ann is the harbour master.", *LINKS)),
        ("/index.php?page=7", text("Contact", "Call us on extension 12.", "#See also", *LINKS)),
        ("/topic?t=5&start=0", text("Knots", "Which knot holds best?", *TEASERS)),
        ("/2024/05/03/", text("Storm", "The ferry stays in port.", *LINKS)),
        ("/board?idx=5", text("Minutes", *LINKS)),
        ("/product?cat=2&id=5", text("Mug", "12 EUR", *LINKS)),
        ("/product?id=5", text("Mug", "12 EUR", *LINKS, links=choices("/product?id=5"))),
    ],
)
def test_a_page_with_text_or_an_address_of_its_own_is_no_list(path, page):
    assert not is_link_page(SITE + path, page)


def test_a_folder_listing_is_known_by_its_title_and_has_no_prose():
    files = [(f"/files/{n}.pdf", f"{n}.pdf") for n in range(3)]
    for title in ("Index of /files", "Directory listing for /files/", "www.abc.com - /files/"):
        assert is_folder_listing(f"{SITE}/files/", text(title, *files))
    assert not is_folder_listing(f"{SITE}/files/", text("Index of /files", *files, prose(1, 80)))
    assert not is_folder_listing(f"{SITE}/files/", text("Index of terms", *files))
    assert not is_folder_listing(f"{SITE}/files/", text("GET /files/", "Lists the files.", *LINKS))


def test_only_plain_actions_are_left_out_without_a_login():
    actions = ["/logout", "/account/sign-out", "/w?title=A&action=watch", "/?add-to-cart=7", "/cart/add/7"]
    actions += ["/en/cart/add/7", "/de-CH/account/logout", "/Account/LogOff", "/delete/7", "/x?op=delete&id=3"]
    actions += ["/cart?add=7", "/basket.php?action=add&id=7"]
    pages = ["/wiki/Logout", "/docs/logout", "/auth/logout", "/logout.html", "/w?title=delete", "/?action=watchmaking"]
    pages += ["/kb/logout", "/sql/15/delete", "/cart?address=1", "/cart"]
    assert [path for path in actions + pages if is_plain_action(SITE + path)] == actions
