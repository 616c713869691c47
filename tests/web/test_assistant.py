"""searchbot mcp, through the SDK's own client."""

from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.web.assistant.pages import split_into_parts
from tests.support.assistant import call
from tests.support.site import page, prose

TUNNEL = f"Install the tunnel client from the portal. {prose(1, 80)} Then restart."
GUIDE = (
    '<title>IT guide</title><meta name="team" content="IT"><main><h1>IT guide</h1><p>For new staff.</p>'
    f'<h2 id="vpn">Setting up the VPN</h2><p>{TUNNEL}</p><h3 id="größe">Sizes</h3><p>Small.</p>'
    f'<h2 id="history">History</h2>{"".join(f"<p>{prose(n, 100)}</p>" for n in range(2, 40))}</main>'
)


def test_an_assistant_searches_and_reads_what_its_group_may_see(serve, any_project):
    site = serve({"/": page("Home", "Welcome.", ["/it", "/hr/pay"]), "/it": GUIDE, "/hr/pay": page("Pay", "Salaries.")})
    (any_project.profile / "regex-url-to-readers-mapping.txt").write_text("/hr/->hr")
    any_project.configure(site, meta="team->Team").crawl()
    guide, pay, content = f"{site.url}/it", f"{site.url}/hr/pay", any_project.field("content")["/it"]
    site.hits.clear()

    tools, answers = call(
        any_project,
        [
            ("search", {"query": "where is the tunnel client?", "facets": {"Team": "IT"}}),
            ("search", {"query": "tunnle", "facets": {"Team": ["HR", "IT"]}, "limit": 20}),
            ("search", {"query": "tunnel", "facets": {"Team": "HR"}}),
            ("search", {"query": "salaries"}),
            ("search", {"query": "salaries", "facets": {"Team": "HR"}}),
            ("search", {"query": "()"}),
            ("fetch", {"url": f"{guide}#vpn"}),
            ("fetch", {"url": f"{guide}?utm_source=x#gr%C3%B6%C3%9Fe"}),
            ("fetch", {"url": pay}),
            ("fetch", {"url": f"{site.url}/never"}),
            *(("fetch", {"url": guide, "part": part}) for part in (1, 2, 3, 4)),
        ],
    )
    question, typo, other_team, restricted, filtered, mistake, *pages = answers
    section, subsection, hidden, missing, *parts, beyond = pages

    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {"search": True, "fetch": True}
    (hit,) = question["hits"]
    assert (hit["url"], hit["section"]) == (guide, {"title": "Setting up the VPN", "url": f"{guide}#vpn"})
    assert TUNNEL in hit["passage"]
    assert question["facets"] == {"Team": {"IT": 1}}
    assert typo["notes"] == ["Showing results for: tunnel"]
    assert 200 < len(typo["hits"][0]["passage"]) <= 300
    assert restricted == filtered == {"total": 0, "hits": [], "facets": {}, "notes": []}
    assert other_team["total"] == 0
    assert other_team["facets"] == {"Team": {"IT": 1}}
    assert "Without them, the search has 1 result" in other_team["notes"][0]
    assert "has no word to search for" in mistake
    assert section["text"] == f"Setting up the VPN\n{TUNNEL}\nSizes\nSmall."
    assert subsection["text"] == "Sizes\nSmall."
    assert hidden == missing
    assert "No page with this link" in missing
    assert "".join(part["text"] for part in parts) == content
    assert [link["title"] for link in parts[0]["sections"]] == ["Setting up the VPN", "Sizes", "History"]
    assert "The last is 3" in beyond
    assert site.hits == []

    _, (found, fetched) = call(any_project, [("search", {"query": "salaries"}), ("fetch", {"url": pay})], "--as", "HR")
    assert (found["total"], fetched["text"]) == (1, "Salaries.")


def test_a_call_that_cannot_work_says_why(serve, any_project):
    any_project.configure(serve({}))
    _, (uncrawled, misspelt) = call(any_project, [("search", {"query": "a"}), ("search", {"query": "a", "facet": {}})])
    assert "has not been crawled here yet. Run: searchbot crawl" in uncrawled["notes"][0]
    assert "search has no argument facet. It takes: query, facets, " in misspelt


@settings(derandomize=True)
@given(st.text("ab \n", max_size=200), st.integers(2, 40))
def test_parts_lose_nothing_and_keep_to_their_length(text, length):
    *full, last = parts = list(split_into_parts(text, length))
    assert "".join(parts) == text
    assert all(length // 2 <= len(part) <= length for part in full)
    assert len(last) <= length
