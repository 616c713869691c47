"""pinned-results.txt, through the commands, the API and the page."""

from collections import Counter
from contextlib import closing
from urllib.parse import urlencode

import pytest

from searchbot.backends.opening import open_searcher
from searchbot.errors import ProfileError
from searchbot.profile.files import PINS_FILE
from searchbot.profile.loader import load_setup
from searchbot.profile.pins_file import read_pins
from searchbot.search.answers import answer
from searchbot.search.request import SearchRequest
from searchbot.web.assistant.results import found_of, shown_part
from tests.support.project import Project, path_of
from tests.support.site import page, redirect
from tests.web.served import serving

PINS = """vpn, work from home, tunnl->/it/remote
vpn->/news/3  # it has the word too
VPN->/it/remote
c++, Haus->/de
report->/old/report
annual->https://www.abc.test/report
guide->/guide
vpn->/gone
vpn->/moved
copy->/news/3/copy
"""


def pages():
    news = {f"/news/{n}": page(f"News {n}", f"The vpn is up {n}. Work goes on.") for n in range(13)}
    others = {
        "/it/remote": page("Remote access", "Use the client.</p><h2 id=t>Tokens</h2><p>Bring it home."),
        "/it/tunnel": page("Tunnel", "A vpn tunnel for homework."),
        "/de": '<html lang="de"><title>Miete</title><p>Die Miete ist hoch.',
        "/old/report": page("Accounts", "Figures."),
        "/guide/": page("Handbook", "Rules."),
        "/moved": redirect("/it/tunnel"),
        "/news/3/copy": news["/news/3"],
    }
    return {"/": page("Home", "Welcome.", [*news, *others, "/gone"]), **news, **others}


def crawled(project, site):
    (project.profile / PINS_FILE).write_text(PINS)
    rewrites = [{"prefix": f"{site.url}/old/", "to": "https://www.abc.test/"}]
    categories = "/(news|it)/->Section->$1\n/(remote|3)$->Kind->$1"
    project.configure(site, categories=categories, routes="/it/->@_it", url_rewrites=rewrites).crawl()
    return project


def shown(results):
    return [path_of(hit.document["url"]) + "!" * hit.is_pinned for hit in results.hits]


def test_pinned_pages_come_first_and_are_counted_once(serve, any_project, tmp_path):
    site = serve(pages())
    project = crawled(any_project, site)
    other = Project(tmp_path / "other", "other").configure(site, categories="/(news|it)/->Section->$1")
    (other.profile / PINS_FILE).write_text("vpn->/news/7\nvpn->/it/remote")
    other.crawl()
    with (
        closing(open_searcher(load_setup(str(project.profile)))) as searcher,
        closing(open_searcher(load_setup(str(other.profile)))) as second,
    ):

        def find(text, *selections, limit=50, offset=0, backends=(searcher,), open_facets=False, **options):
            request = SearchRequest(text, selections, **options)
            return answer(backends, request, lambda each: each.search(limit, offset, dict, open_facets=open_facets))

        def pinned(*arguments, **options):
            return [path for path in shown(find(*arguments, **options).results) if path.endswith("!")]

        both = ["/it/remote!", "/news/3!"]
        for text in ("vpn", " VPNs?", '"vpn"', "vnp"):
            assert pinned(text) == both, text
        assert pinned("vpn", sort="date") == pinned("vpn", exact=True) == both
        for text in ("vpn tunnel", "vpn -up", "title:vpn", "vpn*", "work -from home", "c", "reporter figures", ""):
            assert pinned(text) == [], text
        assert pinned("C++") == pinned("Häuser") == ["/de!"]
        assert pinned("reports") == pinned("annual") == ["/report!"]
        assert pinned("guide") == ["/guide/!"]
        assert pinned("vpn", ("Section", "news")) == ["/news/3!"]
        assert pinned("vpn", index=f"{project.name}_it") == ["/it/remote!"]
        assert pinned("vpn", backends=(searcher, second)) == [*both, "/news/7!"]
        assert (find("tunnl").corrected, shown(find("tunnl").results)) == (None, ["/it/remote!"])
        (note,) = found_of(
            answer([searcher], SearchRequest("guide"), lambda each: each.search(1, 0, shown_part)), []
        ).notes
        assert note.endswith(f"first for this search: {site.url}/guide/")
        relaxed = find("Working from home").results
        assert (shown(relaxed)[0], relaxed.hits[0].section.title, relaxed.total) == ("/it/remote!", "Tokens", 15)

        for backends in ((searcher,), (searcher, second)):
            for selections in ((), (("Section", "it"),), (("Section", "news"),), (("Kind", "remote"),)):
                whole = find("vpn", *selections, backends=backends).results
                assert len(set(shown(whole))) == len(whole.hits) == whole.total
                values = Counter(hit.document["categories"]["Section"][0] for hit in whole.hits)
                assert whole.facets["Section"] == values
                for limit in (1, 6):
                    parts = [find("vpn", *selections, limit=limit, offset=n, backends=backends) for n in (0, limit)]
                    assert [path for part in parts for path in shown(part.results)] == shown(whole)[: 2 * limit]
                    assert {part.results.total for part in parts} == {whole.total}
        opened = find("vpn", ("Section", "news"), open_facets=True).results
        assert (opened.total, opened.facets["Section"]) == (13, {"news": 13, "it": 2})


def test_every_output_marks_a_pin_and_a_server_follows_edits(serve, project):
    site = serve(pages())
    crawled(project, site)
    assert " 1. Remote access (pinned)\n" in project.command("search", "vpn").stdout
    assert [hit.get("pinned") for hit in project.search("vpn")["hits"][:3]] == [True, True, None]
    explained = project.command("explain", "/old/report").stdout
    assert f"Pinned      by {PINS_FILE}:5 (report->/old/report)\nPinned      by {PINS_FILE}:6 " in explained
    warnings = [line.partition(PINS_FILE)[2] for line in project.command("check").stdout.splitlines()]
    assert list(filter(None, warnings)) == [
        ":8: the pinned page is not indexed (broken: HTTP 404).",
        f":9: the pinned page is not indexed: it redirects to {site.url}/it/tunnel. Name that URL instead.",
        f":10: the pinned page is indexed as its duplicate {site.url}/news/3. Name that URL instead.",
    ]
    with serving(project, "abc") as server:

        def first(route, text):
            hit = server.get(f"/api/{route}?{urlencode({'q': text})}").json["hits"][0]
            return hit["title"], hit.get("pinned")

        assert server.get("/?q=vpn").texts("//li[.//*[@class='pinned']]/h2") == ["Remote access", "News 3"]
        assert server.get("/?q=vpn&page=2").texts("//*[@class='pinned']") == []
        assert server.get("/api/search?q=vpn&fields=title&limit=1").json["hits"] == [{"title": "Remote access"}]
        assert first("preview", "vp") == first("preview", "tunnl") == ("Remote access", True)
        (project.profile / PINS_FILE).write_text("vpn->/de")
        assert first("search", "vpn") == ("Miete", True)
        (project.profile / PINS_FILE).write_text("vpn /news/1")
        assert first("search", "vpn") == first("search", "VPN") == ("Miete", True)
        assert server.log().count(f"{PINS_FILE}:1: the line has no ->") == 1
        assert f"{PINS_FILE}:1: the line has no ->" in project.command("check", code=2).stderr
        (project.profile / PINS_FILE).unlink()
        assert first("search", "vpn")[1] is None


def pins_in(project, text):
    (project.profile / PINS_FILE).write_bytes(text.encode())
    return read_pins(load_setup(str(project.profile)))


def test_a_file_is_read_as_people_save_it(project):
    project.configure(start_urls=["https://www.abc.test/docs/"])
    (pin,) = pins_in(project, "\ufeff# pins\r\n\r\n  c#;  a\\, b ,, d  ->  /x.html#top  # why\r\n")
    assert (pin.searches, pin.url, pin.line.number) == (("c#", "a, b", "d"), "https://www.abc.test/x.html", 3)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("vpn => /a", "has no ->"),
        (" , ->/a", "names no search"),
        ("vpn->", "names no page"),
        ("vpn->/a, /b", "several pages"),
        ("vpn->/a->/b", "several pages"),
        ("vpn, ?->/a", "no letter or digit"),
        ("/it/vpn.html->vpn", "no web address"),
        ("vpn->javascript:alert(1)", "no web address"),
    ],
)
def test_a_mistake_is_named_with_its_line(project, line, cause):
    project.configure(start_urls=["https://www.abc.test/"])
    with pytest.raises(ProfileError, match=f"{PINS_FILE}:2: .*{cause}"):
        pins_in(project, f"a->/a\n{line}")
