"""Why a page is not found, and what dropped each part of its text."""

import random
from contextlib import closing

import pytest

from searchbot.ledger.opening import open_ledger
from searchbot.profile.loader import load_profile
from searchbot.report.explanation import Explanation
from searchbot.report.passages import Passage, Step, mark
from tests.support.site import Reply, hub_and_leaves, page, prose


@pytest.fixture
def explain(project, monkeypatch):
    monkeypatch.chdir(project.folder)

    def run(site, path):
        with closing(open_ledger(profile := load_profile(project.name))) as ledger:
            explanation = Explanation(profile, ledger, site.url + path)
            return explanation, explanation.text().replace(site.url, "")

    return run


def test_a_page_that_no_crawl_reaches_is_explained_with_the_line_that_stops_it(serve, project, explain):
    home = page("Home", links=["/shut/", "/closed", "/secret", "/noindex", "/later", "/mixed"])
    site = serve(
        {
            "/robots.txt": Reply(body="User-agent: *\r\n\r\nDisallow: /secret # staff\r\n"),
            "/": home.replace("</body>", "<a rel=nofollow href=/avoided></a></body>"),
            "/closed": page("Closed", links=["/a"], head="<meta name=robots content=nofollow>"),
            "/a": page("A", "Behind a closed page."),
            "/noindex": page("Hidden", "Some text.", head="<meta name=robots content=noindex>"),
            "/later": page("Later", links=["/b"]),
            "/b": page("B", "Some other text.", ["/c"]),
            "/c": page("C"),
        }
    )
    project.configure(site, url_filter="-/shut/$", boilerplate="off").crawl()
    project.configure(url_filter="-/shut/$\n-/later").command("apply", "--allow-deletions")

    nofollow = "it lies behind /closed, whose links are not followed: the page says nofollow"
    filtered = "which is filtered: matches regex-urlfilter.txt"
    for path, line in {
        "/secret": "Allowed     no: disallowed by robots.txt:3 (Disallow: /secret)",
        "/a": f"Allowed     no: {nofollow}",
        "/avoided": "Allowed     no: the link to it on / is marked nofollow, or as a button",
        "/c": f"Allowed     no: it lies behind /later, {filtered}:2 (-/later)",
        "/shut/deep/page": f"Found       it may lie behind /shut/, {filtered}:1 (-/shut/$)",
        "/elsewhere": f"Found       it may lie behind a page such as /later, {filtered}:2 (-/later)",
    }.items():
        assert line in explain(site, path)[1].split("\n")
    for path in ("/noindex", "/c"):
        assert "none of it is searchable" in explain(site, path)[0].unsearchable
    assert explain(site, "/")[0].unsearchable is None
    fetched = project.command("explain", "/a").stdout.replace(site.url, "")
    assert f"Status      not indexed: {nofollow}\n" in fetched
    assert "Behind a closed page." in fetched


def test_a_page_beyond_max_pages_is_explained_by_that_line(serve, project, explain):
    site = serve(hub_and_leaves(2))
    project.configure(site, max_pages=1).crawl()

    assert "Allowed     no: the crawl stops before it, at profile.yml:2 (max_pages: 1)\n" in explain(site, "/1")[1]
    assert "the crawl may stop before it, at profile.yml:2" in explain(site, "/1/more")[1]


def test_each_dropped_passage_names_its_cause(serve, project, explain):
    body = f"""<nav><a href=/kept>Menu</a></nav><main><p>Sow <i>raffle</i> beans. {prose(1, 30)}</p>
        <!-- from --><p>Join us.</p><!-- to --><p>Water them.</p></main>"""
    site = serve(
        {"/": f"<title>Beans</title>{body}", "/kept": "<title>K</title><p>Out</p><article>In <i>ad</i></article>"}
    )
    ignore = [{"css": "i"}, {"begin": "<!-- from", "end": "to -->"}]
    project.configure(site, ignore=ignore, keep=[{"css": "article"}]).crawl()

    def dropped(path):
        return [line[12:] for line in explain(site, path)[1].split("\n") if line.startswith("Dropped")]

    assert dropped("/") == [
        "“Menu”, by boilerplate removal (auto)",
        "“raffle”, by profile.yml:3 (ignore i)",
        "“Join us.”, by profile.yml:4 (ignore <!-- from)",
    ]
    assert dropped("/kept") == [
        "“Out”, by being outside profile.yml:7 (keep article)",
        "“ad”, by profile.yml:3 (ignore i)",
    ]


@pytest.mark.parametrize(
    ("visible", "indexed", "dropped"),
    [("Menu\nA\nMenu", "A", "Menu\nMenu\n"), ("A b", "", "A b\n"), ("", "A", ""), ("A\nB", "A B", "")],
)
def test_kept_passages_are_exactly_the_indexed_text(visible, indexed, dropped):
    passages = mark(visible, [Step("rule", indexed)])
    assert "".join(text for text, cause in passages if not cause).strip() == indexed
    assert "".join(text for text, cause in passages if cause) == dropped


@pytest.mark.parametrize("seed", range(20))
def test_each_word_stays_in_its_place_and_names_the_step_that_dropped_it(seed):
    chance, causes = random.Random(seed), ["first", "second", "third", None]
    lines = [[(f"w{line}x{n}", chance.choice(causes)) for n in range(chance.randint(1, 4))] for line in range(12)]

    def text(left):
        return "\n".join(filter(None, (" ".join(word for word, cause in line if cause in left) for line in lines)))

    passages = mark(text(causes), [Step(causes[n], text(causes[n + 1 :])) for n in range(3)])
    assert [(word, cause) for words, cause in passages for word in words.split()] == sum(lines, [])  # noqa: RUF017
    assert "".join(words for words, cause in passages if not cause) == f"{text([None])}\n"
    assert Passage("") not in passages
