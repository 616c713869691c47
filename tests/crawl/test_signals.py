"""Emphasised words and the texts of links reach the index, without becoming part of the document."""

import json

from tests.support.site import page, redirect


def sent(proxy):
    documents = [json.loads(lines.splitlines()[1]) for bulk in proxy.bulks for _, _, lines in bulk.operations]
    proxy.requests.clear()
    return {document["title"]: (document.get("emphasis"), document.get("link_text")) for document in documents}


def test_signals_come_from_indexed_text_only_and_follow_changes_on_other_pages(serve, elastic_project, proxy):
    links = '<a href="/old#x">Leave <i>rules</i></a> <a href=/b>Second</a> <s><a href=/a><b>Trimmed</b></a></s>'
    site = serve(
        {
            "/": f"<title>Home</title><nav><a href=/a>Menu</a></nav><p>{links}",
            "/old": redirect("/a"),
            "/a": page("A", "Take <strong>thirty days</strong>."),
            "/b": page("B", "See <a href=/a>vacation</a>."),
        }
    )
    project = elastic_project.configure(site, ignore=[{"css": "s"}], elasticsearch={"url": proxy.url})

    project.crawl()
    assert sent(proxy) == {
        "Home": (None, None),
        "A": (["thirty days"], ["Leave rules", "vacation"]),
        "B": (None, ["Second"]),
    }

    site.pages["/b"] = page("B", "See <a href=/a>holidays</a>.")
    project.crawl()
    assert sent(proxy) == {"A": (["thirty days"], ["Leave rules", "holidays"]), "B": (None, ["Second"])}
    assert "link_text" not in json.dumps(project.documents()) + project.command("export").stdout
