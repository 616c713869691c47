"""overrides.yml, through the real commands."""

from pathlib import Path

from tests.support.project import path_of
from tests.support.site import Reply, page, redirect

SCAN = Path(__file__).parents[1] / "formats" / "samples" / "scanned.pdf"

ENTRIES = """\
- url: {site}/a
  title: Alpha | Abc
  abstract: In my words.
  priority: 200
  categories: {{Author: [Jones], Topic: []}}
  link: https://shown.example/a#top
- pattern: '/manual/(\\d+)'
  title: Manual $1
  categories: {{Version: v$1}}
- url: [/, /hub]
  hide: true
- url: /moved
  title: Never used
- pattern: /nowhere/
  hide: true
"""


def test_overrides_come_and_go_through_apply_and_survive_a_recrawl(serve, project):
    tags = '<meta name="author" content="Smith"><meta name="topic" content="Tax">'
    site = serve(
        {
            "/": page("Home | Abc", "Welcome.", ["/a", "/hub", "/manual/2", "/moved"]),
            "/a": page("Alpha | Abc", "First text.", head=tags),
            "/hub": page("Hub | Abc", "Only links.", ["/b", "/c"]),
            "/c": page("Gamma | Abc", "Fourth text."),
            "/b": page("Beta | Abc", "Second text.", head=tags),
            "/manual/2": "<p>Third text.",
            "/moved": redirect("/b"),
        }
    )
    file, entries = project.profile / "overrides.yml", ENTRIES.format(site=site.url)
    file.write_text(entries)
    project.configure(site, meta="author->Author\ntopic->Topic", skip_untitled=True).crawl()

    curated = project.documents()
    assert project.field("title") == {"/a#top": "Alpha | Abc", "/b": "Beta", "/c": "Gamma", "/manual/2": "Manual 2"}
    assert project.field("categories") == {
        "/a#top": {"Author": ["Jones"]},
        "/b": {"Author": ["Smith"], "Topic": ["Tax"]},
        "/c": {},
        "/manual/2": {"Version": ["v2"]},
    }
    assert [curated[-1][key] for key in ("host", "source_url", "abstract", "priority")] == [
        "shown.example", f"{site.url}/a", "In my words.", 200,
    ]  # fmt: skip

    explained = project.command("explain", "https://shown.example/a#top").stdout
    assert f"priority: 200, by overrides.yml:1 (url {site.url}/a)" in explained
    assert "Author = Jones, by overrides.yml:1" in explained
    assert "Smith" not in explained
    assert "apply would" not in explained
    checked = project.command("check").stdout
    assert f"overrides.yml:12: matched no page in the last crawl (redirects to {site.url}/b)" in checked
    assert "overrides.yml:14: matched nothing" in checked
    assert "2 warnings" in checked

    site.pages["/a"] = page("Changed | Abc", "New text.", head=tags)
    project.crawl()
    assert project.field("title") == {"/a#top": "Alpha | Abc", "/b": "Beta", "/c": "Gamma", "/manual/2": "Manual 2"}
    assert project.field("content")["/a#top"] == "New text."

    site.hits.clear()
    file.write_text(entries.replace("Jones", "Miller"))
    assert "(1 changed)" in project.command("apply").stdout
    assert project.field("categories")["/a#top"] == {"Author": ["Miller"]}

    file.write_text(entries.replace("200", "7").replace("Manual $1", "Guide $1"))
    project.command("apply")
    assert (project.field("priority")["/a#top"], project.field("title")["/manual/2"]) == (7, "Guide 2")

    file.unlink()
    project.command("apply")
    assert project.field("title") == {
        "/": "Home",
        "/a": "Changed",
        "/b": "Beta",
        "/c": "Gamma",
        "/hub": "Hub",
    }
    own = next(document for document in project.documents() if path_of(document["url"]) == "/a")
    assert (own["abstract"], own["priority"], "source_url" in own) == ("New text.", 0, False)
    assert own["categories"] == {"Author": ["Smith"], "Topic": ["Tax"]}
    assert site.hits == []


def test_the_owner_is_told_when_a_duplicate_undoes_an_override(serve, project):
    def variants(name):
        canonical = f'<link rel="canonical" href="/{name}">'
        return {
            f"/{name}": page(name, f"{name} one two three"),
            f"/{name}?print": page(name, f"{name}: one, two, three", head=canonical),
        }

    pages = {
        **dict.fromkeys(["/a", "/a-copy"], page("A", "Same text.")),
        **dict.fromkeys(["/b", "/b-copy"], page("B", "Other text.", head='<meta name="author" content="Smith">')),
        **variants("c"),
        **variants("d"),
        "/blank": "<img src=chart.png>",
        "/scan.pdf": Reply(body=SCAN.read_bytes(), headers={"Content-Type": "application/pdf"}),
        **dict.fromkeys(["/e", "/copies/e"], "<p>Text without a title."),
    }
    site = serve({"/": page("Home", "Welcome.", pages), **pages})
    project.configure(site, meta="author->Author").crawl()
    (project.profile / "overrides.yml").write_text(
        "- {url: /a, hide: true}\n"
        "- {url: /b-copy, title: Unseen}\n"
        "- {url: /b, categories: {Author: Jones}}\n"
        "- {url: /c, hide: true}\n"
        "- {url: /d, title: Retitled}\n"
        "- {url: /blank, title: Chart}\n"
        "- {url: /scan.pdf, title: Scan}\n"
        "- {url: /e, title: Named}\n"
    )

    applied = project.command("apply").stdout.replace(site.url, "")

    assert project.field("title") == {
        "/": "Home",
        "/a-copy": "A",
        "/b": "B",
        "/c?print": "c",
        "/d": "Retitled",
        "/blank": "Chart",
        "/scan.pdf": "Scan",
        "/e": "Named",
    }
    assert "/a-copy (for /a)" in applied
    assert "/c?print (for /c)" in applied
    checked = project.command("check").stdout.replace(site.url, "")
    assert "overrides.yml:1: its duplicate /a-copy is still indexed" in checked
    assert "overrides.yml:2: the page is indexed as its duplicate /b." in checked
    assert "overrides.yml:3: a duplicate of the page adds Author = Smith" in checked
    assert "4 warnings" in checked
    explained = project.command("explain", "/a").stdout.replace(site.url, "")
    assert "hide: true, by overrides.yml:1" in explained
    assert "its text is still indexed, as /a-copy" in explained
    assert "not indexed: hidden" in explained
