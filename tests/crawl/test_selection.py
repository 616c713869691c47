"""exclude, require, exclude_by_field and what pages say about themselves."""

from tests.support.site import page


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


def test_a_url_must_satisfy_exclude_require_and_the_filter_file(serve, project):
    paths = ["/a/ok", "/b7", "/a/my%20draft", "/a/old/x", "/a/x.bak", "/a/filtered", "/c", "/a/dir/"]
    site = serve({"/": page("Home", links=paths)})
    site.fallback = lambda hit: page(hit.path)
    project.configure(
        site,
        exclude={"contains": ["my draft"], "prefixes": [f"{site.url}/a/old/"], "patterns": [r"\.bak$"]},
        require={"prefixes": ["/a/"], "patterns": [r"/b\d"]},
        exclude_by_field=[{"field": "url", "match": "//$/", "drop": "both"}],
        url_filter="-filtered",
    )

    project.crawl()

    assert site.paths() == project.paths() == ["/", "/a/ok", "/b7"]
    assert "(exclude my draft)" in project.command("explain", "/a/my draft").stdout
    assert "matches nothing of require in profile.yml:" in project.command("explain", "/c").stdout


def test_each_field_drops_the_page_its_links_or_both_in_a_crawl_and_in_apply(serve, project):
    pages = {
        "/url/": page("Url", links=["/from-url"]),
        "/html": page("Html", "<!-- internal -->", ["/from-html"]),
        "/text": page("Text", "Page NOT found here", ["/from-text"]),
        "/meta": page("Meta", links=["/from-meta"], head=meta("Status", "Draft")),
        "/all": page("All", head=meta("a", "top") + meta("b", "secret")),
        "/keywords": page("Keywords", head=meta("keywords", "x, old")),
        "/description": page("Description", head=meta("description", "Expired offer")),
        "/near-miss": page("Near miss", "found not", head=meta("status", "drafts") + meta("other", "draft top")),
    }
    site = serve({"/": page("Home", links=pages), **pages})
    site.fallback = lambda hit: page(hit.path)
    rules = [
        {"field": "url", "match": "//$/", "drop": "page"},
        {"field": "html", "match": "/<!-- internal/", "drop": "links"},
        {"field": "text", "match": '"not found" page', "drop": "both"},
        {"field": "meta", "name": "status", "match": "draft", "drop": "both"},
        {"field": "all_meta", "match": "top secret"},
        {"field": "keywords", "match": "old"},
        {"field": "description", "match": "/^Expired/"},
    ]
    expected = ["/", "/from-url", "/html", "/near-miss"]
    project.configure(site).crawl()

    project.configure(exclude_by_field=rules).command("apply")
    assert project.paths() == expected
    site.hits.clear()
    project.crawl()
    assert project.paths() == expected
    assert [path for path in site.paths() if "from" in path] == ["/from-url"]
    assert "Links       not followed: matches profile.yml:" in project.command("explain", "/html").stdout

    project.configure(exclude_by_field=[{"field": "mime_type", "match": "text/html"}]).command("apply")
    assert project.paths() == ["/"]


def test_a_crawl_can_stay_below_its_start_ignore_letter_case_and_skip_untitled_pages(serve, project):
    links = ["A.html", "a.HTML", "Private/x", "bare", "/docs-old/", "../"]
    pages = {
        "/docs/start.html": page("Start", links=links),
        "/docs/a.html": page("A"),
        "/docs/bare": "<a href=b>Bare</a>",
    }
    site = serve(pages | {"/docs/b": page("B")})
    options = {"stay_below_start": True, "case_insensitive_paths": True, "skip_untitled": True}

    project.configure(start_urls=[f"{site.url}/Docs/Start.html"], url_filter="-/PRIVATE/", **options).crawl()

    assert site.paths() == ["/docs/a.html", "/docs/b", "/docs/bare", "/docs/start.html"]
    assert project.paths() == ["/docs/a.html", "/docs/b", "/docs/start.html"]


def test_abstracts_priorities_and_rebased_links(serve, project):
    pages = {
        "/abstract": page("A", "Text", head=meta("abstract", "One<BR>Two") + meta("description", "No")),
        "/description": page("B", "Text", head=meta("description", "Short") + meta("phd-spy-priority", "200")),
        "/words": page("C", "<div class=nospyabstract>Not</div>one two three", head=meta("phd-spy-revision", "999")),
        "/snippet": page(
            "D", "<!--googleoff: snippet-->Not<!--googleon: snippet--> one", head=meta("phd-spy-priority", "x")
        ),
        "/dir/moved": page("E", head=meta("phd-spy-rebase", "/new/,-")),
        "/hijack": page("F", head=meta("phd-spy-rebase", "http://elsewhere.invalid/")),
        "/forward": page("Forwarding", head='<meta http-equiv="refresh" content="0; url=/hijack">'),
    }
    project.configure(serve({"/": page("Home", links=pages), **pages})).crawl()

    abstracts = {"/abstract": "One\nTwo", "/description": "Short", "/words": "one two three", "/snippet": "one"}
    assert project.field("abstract") == {"/": "", "/new/moved": "", "/hijack": "", **abstracts}
    assert project.field("content")["/words"] == "Not\none two three"
    assert {path: n for path, n in project.field("priority").items() if n} == {"/description": 200, "/words": 255}
    assert set(project.field("host").values()) == {"127.0.0.1"}

    project.configure(abstract={"meta": ["description"], "words": 2}).command("apply")
    assert [project.field("abstract")[path] for path in ("/abstract", "/words")] == ["No", "one two"]
