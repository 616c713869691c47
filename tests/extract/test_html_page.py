"""Trimming, titles, abstracts and links."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.extract.html_page import extract_html
from searchbot.rules.pages.regions import Region, TextRules
from searchbot.rules.patterns.pattern import Line, Pattern
from searchbot.rules.urls.addresses import normalize

LINE = Line("profile.yml", 1, "")


def between(begin, end, keeps=False, make=Pattern.literal):
    return Region(LINE, keeps, (make(begin, LINE), make(end, LINE)))


def css(selector, keeps=False):
    return Region(LINE, keeps, css=selector)


def extract(html, *regions, boilerplate="off", content_type="text/html"):
    body = html if isinstance(html, bytes) else html.encode()
    return extract_html(body, content_type, "http://h/dir/page", TextRules(regions, boilerplate))


@pytest.mark.parametrize(
    ("html", "regions", "content"),
    [
        ("a<!-- MENU x -->b<!-- end\n menu -->c", [between("<!-- menu", "end menu -->")], "a c"),
        ('a<aside class="x>y">b</aside>c', [between(r"<aside\b", "</aside>", make=Pattern.java)], "a\nc"),
        ('<i id="n">no</i><p id="m" class="x">yes', [between('<i id="n"', '<p id="m"')], "yes"),
        ("<table><!--x--><div>no</div><!--y--><tr><td>yes</table>", [between("<!--x-->", "<!--y-->")], "yes"),
        ("no [[one]] no [[two]] no", [between("[[", "]]", keeps=True)], "one two"),
        ("no<!--k-->a <b>no</b> b<!--/k-->no", [between("<!--k-->", "<!--/k-->", keeps=True), css("b")], "a b"),
        (
            "<p>no<main>a<main>b</main></main>no<!--k-->c",
            [css("main", True), between("<!--k-->", "z", True)],
            "a\nb\nc",
        ),
        ("<div class=ad><main>no</main></div><main>yes</main>", [css("main", keeps=True), css(".ad")], "yes"),
        ("<!--k-->a &amp; b<script>x<y</script> c<!--/k-->no", [between("<!--k-->", "<!--/k-->", True)], "a & b c"),
        ("<p>all</p>", [css("main", keeps=True)], "all"),
    ],
)
def test_keep_regions_are_joined_and_ignore_regions_are_cut(html, regions, content):
    assert extract(html, *regions).content == content


def test_a_region_that_never_ends_runs_to_the_end_and_is_noted():
    page = extract("yes<!--x-->no<p>no", css("b"), between("<!--x-->", "<!--y-->"))

    assert (page.content, page.matched_regions, page.unclosed_regions) == ("yes", [1], [1])


def test_what_a_keep_rule_chose_is_final():
    html = "<nav><a href=/>Home</a></nav><article><p>A long and proper sentence about something.</p></article>"

    assert extract(html, css("nav", keeps=True), boilerplate="auto").content == "Home"


PIECES = st.sampled_from(
    ["<p>", "</p>", "<table>", "<td>", "</table>", "<h1>", "</h1>", "<b>", "<li>", "<select>", None]
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.lists(PIECES, max_size=6), min_size=3, max_size=3), st.booleans(), st.sampled_from(["off", "auto"]))
def test_trimmed_words_are_in_no_field_however_broken_the_markup(parts, keeps, boilerplate):
    words = ["cut", "kept", "cut"] if keeps else ["kept", "cut", "kept"]
    before, inside, after = (
        "".join(piece or f" {word} " for piece in part) for part, word in zip(parts, words, strict=True)
    )
    html = f"<body>{before}<!--a-->{inside}<!--z-->{after}"

    page = extract(html, between("<!--a-->", "<!--z-->", keeps), boilerplate=boilerplate)

    assert "cut" not in " ".join([page.title, page.opening or "", page.content, *page.headings])
    if keeps or boilerplate == "off":
        assert page.content.split() == ["kept"] * html.count("kept")


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("<p>Привет<b>no</b>".encode("koi8-r"), "text/html; charset=KOI8-R"),
        ("<meta charset=windows-1251><p>Привет<!--a-->no".encode("cp1251"), "text/html; charset=nonsense"),
        ("<p>Привет<!--a-->no".encode("utf-16"), "text/html; charset=latin1"),
        ('<?xml version="1.0" encoding="koi8-r"?><script src="a"/><p>Привет'.encode("koi8-r"), "application/xhtml+xml"),
        ("<p>Привет<b>как дела, как здоровье и что нового в вашем городе</b>".encode("cp1251"), "text/html"),
        ("<p>Привет<!--a-->no".encode(), "text/html"),
    ],
)
def test_bytes_are_read_as_a_browser_reads_them(body, content_type):
    assert extract(body, css("b"), between("<!--a-->", "<!--z-->"), content_type=content_type).content == "Привет"


def test_an_untitled_page_takes_its_first_heading_and_control_characters_are_dropped():
    page = extract("<svg><title>icon</title></svg><h2>Fir\x1bst</h2>")

    assert (page.title, page.untitled) == ("First", True)


def test_links_are_resolved_against_the_base_and_listed_once():
    page = extract('<base href="/b/"><a href="x#1"></a><a href=" x#2"></a><area href="/y"><iframe src="z"></iframe>')

    assert page.links == ["http://h/b/x", "http://h/y", "http://h/b/z"]


@pytest.mark.parametrize(
    ("html", "content", "links"),
    [
        ('a<div class="x nospy">no<a href=/1>no</a></div><div class=nospytext><a href=/2>no</a></div>', "a", ["/2"]),
        ('<a href=/1 rel="me NoFollow">a</a> <a href=/2 spy=ignore>b</a> <a href=/3>c</a>', "a b c", ["/3"]),
        ("a<!--googleoff: index--><a href=/1>no</a><!--googleon: index-->b", "a b", ["/1"]),
        ("a<!-- googleoff: all --><a href=/1>no</a><!--googleon:all-->b<!--googleoff: anchor--> c", "a b c", []),
        ("<p data-elastic-exclude>no<b data-elastic-include>a<i data-elastic-exclude>no</i></b>no", "a", []),
        ("a<!--Googleoff: Index-->no<!--GOOGLEON: index--> <ruby>東<rt>とう</rt></ruby>京", "a 東京", []),
        ("a<script>no</script><style>no</style><applet>no</applet><noframes>no</noframes><% x > no %> b", "a b", []),
        ('<meta http-equiv="Refresh" content="30; URL=/1">a', "a", ["/1"]),
        ("<frameset><frame src=/1><noframes>no</noframes></frameset>", "", ["/1"]),
    ],
)
def test_markup_for_site_search_products_is_obeyed(html, content, links):
    page = extract(html)

    assert (page.content, page.links, page.not_indexable) == (content, [f"http://h{link}" for link in links], None)


def test_included_text_survives_boilerplate_removal():
    html = "<h1>Title</h1><p>Text.</p><footer data-elastic-exclude>no <p data-elastic-include>Wanted</p></footer>"

    assert extract(html, boilerplate="auto").content == "Title\nText.\nWanted"


@pytest.mark.parametrize(
    ("title", "markup", "expected"),
    [
        ("Budget | Acme Corp", "<h1>Budget</h1>", "Budget"),
        ("Acme Corp - Budget", "<h1>Budget</h1>", "Budget"),
        ("Acme Corp: Budget", '<meta property="og:site_name" content="Acme Corp">', "Budget"),
        ("os — Interfaces — Docs 3.11", "<h1>os — Interfaces<a href=#>¶</a></h1>", "os — Interfaces"),
        ("Acme | About us", "<h1><a href=/>Acme</a></h1>", "About us"),
        ("予算｜株式会社", '<a href="/"><img alt="株式会社"></a>', "予算"),
        ("Install - Handbook", "<nav><a href=../install/index.html>Install</a></nav><h1>Install</h1>", "Install"),
        ("Pricing | Acme", "<a href=./>Pricing</a>", "Pricing | Acme"),
        ("Hours - Library", "<header><h1>Library</h1></header>", "Hours - Library"),
        ("Hours - Library", "<header><h1>Library</h1></header><h2>Hours</h2>", "Hours"),
        ("Hours - Library", "<h1>Library</h1><h2>Hours</h2>", "Hours - Library"),
        ("War - and peace", "<h1>War - and peace</h1>", "War - and peace"),
        ("Budget: what changes", "<h1>Budget</h1>", "Budget: what changes"),
        ("Profit - loss", "<h1>Other</h1>", "Profit - loss"),
        ("Acme", '<meta property="og:site_name" content="Acme">', "Acme"),
    ],
)
def test_the_sites_name_leaves_the_title(title, markup, expected):
    assert extract(f"<title>{title}</title>{markup}").title == expected


def test_json_ld_gives_tags_dates_and_an_author_but_no_text():
    data = """{"@context": "x", "@graph": [{"@type": "Article", "datePublished": "2024-03-01", "articleBody": "trimmed",
        "dateModified": "2024-03-02T10:00:00+02:00", "author": [{"name": "News desk"}], "offers": {"price": 5}}]}"""
    page = extract(f'<script type="application/ld+json">{data}</script><script type="application/ld+json">{{</script>')

    assert (page.published, page.modified) == ("2024-03-01T00:00:00Z", "2024-03-02T08:00:00Z")
    wanted = ("author", "jsonld:type", "jsonld:offers.price")
    assert [page.meta[name] for name in wanted] == [["News desk"], ["Article"], ["5"]]
    assert "trimmed" not in repr(page)


@pytest.mark.parametrize(
    ("start", "kind"),
    [
        ("<!DOCTYPE html>", ["HTML5"]),
        ('<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">', ["HTML 4"]),
        ('<?xml version="1.0"?><!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "x">', ["XHTML"]),
        ("", None),
    ],
)
def test_the_markup_kind_is_a_tag(start, kind):
    assert extract(f"{start}<p>Text").meta.get("markup") == kind


def test_a_recipe_for_cookies_and_the_headers_of_two_cards_are_content():
    cards = "".join(f"<div class=card><div class=header>Team {n}</div>Room {n}</div>" for n in (1, 2))

    page = extract(f"<h1>Title</h1><div id=cookies>Butter</div>{cards}", boilerplate="auto")

    assert page.content == "Title\nButter\nTeam 1\nRoom 1\nTeam 2\nRoom 2"


PIECES = st.lists(
    st.sampled_from(["a", "b.html", "/", "//", "..", ".", "?", "x=/", ";", "\\", "http:", "http://h", " "])
)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(PIECES, PIECES)
def test_a_link_leads_where_it_does_from_its_own_page(path, pieces):
    url, reference = normalize("http://h/" + "".join(path)), "".join(pieces)
    page = extract_html(f'<a href="{reference}">a</a>'.encode(), "text/html", url, TextRules((), "off"))
    assert page.links == [link for link in [normalize(reference, url)] if link not in (None, url)]


def test_a_link_or_cell_keeps_its_kind_although_its_text_is_tidied():
    html = "<h1>Pears</h1><p><a href=/a>Last\xadpage</a><table><tr><td>Pear\ufeffmain<td>Two\n  words</table><p>Text."

    page = extract(html, boilerplate="auto")

    assert list(zip(page.content.split("\n"), page.margins, strict=True)) == [
        ("Pears", "h"),
        ("Lastpage", "l"),
        ("Pearmain", "d"),
        ("Two words", "d"),
        ("Text.", "p"),
    ]
