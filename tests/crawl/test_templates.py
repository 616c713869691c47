"""A site's template leaves its documents, whichever runs have made them."""

import json

from tests.support.project import Project
from tests.support.site import page, prose

NAMES = ["Anchors", "Berths", "Cranes", "Docks", "Ferries", "Gates"]
PIPELINE = """
from scrapy.exceptions import DropItem

class Redact:
    seen = set()

    def process_item(self, item):
        if item["url"].endswith("Gates") and item["url"] in self.seen:
            raise DropItem("seen before")
        self.seen.add(item["url"])
        return item | {key: item[key].replace("Berths", "X") for key in ("title", "abstract", "content")}
"""


def article(name, banner="From Acme Wiki"):
    links = "".join(f'<a href="/{other}"></a>' for other in NAMES)
    return f"""<title>Acme Portal</title><meta name="description" content="All about Acme">
        <body><main><h1>{name}</h1><div>{banner}</div><p>{prose(name, 20)}</p>{links}</main>"""


def wiki(**options):
    return {"/": article("Home", **options)} | {f"/{name}": article(name, **options) for name in NAMES}


def texts(project):
    return [(document["title"], document["abstract"], document["content"]) for document in project.documents()]


def clean_texts(names):
    return [(name, f"{name} {prose(name, 20)}", f"{name}\n{prose(name, 20)}") for name in names]


def test_the_template_is_learned_explained_and_forgotten(serve, project, tmp_path):
    site = serve(wiki())
    project.configure(site, meta="description->About").crawl()

    assert texts(project) == clean_texts(["Home", *NAMES])
    assert project.field("categories")["/"] == {"About": ["All about Acme"]}
    explanation = project.command("explain", f"{site.url}/Docks").stdout
    assert "Template    “From Acme Wiki” is left out of the text" in explanation
    assert "apply would" not in explanation
    assert "no change" in project.crawl().stderr

    site.pages["/Hulls"] = article("Hulls")
    project.command("crawl", "--url", f"{site.url}/Hulls")
    assert texts(project)[-1:] == clean_texts(["Hulls"])

    # Pages that have not changed get the line back once it is rare.
    site.pages |= {f"/{name}": article(name, banner="") for name in ["Hulls", *NAMES[:3]]}
    site.pages["/"] += '<a href="/Hulls"></a>'
    project.crawl()
    assert project.field("content")["/Gates"] == f"Gates\nFrom Acme Wiki\n{prose('Gates', 20)}"
    fresh = Project(tmp_path / "fresh").configure(site)
    fresh.crawl()
    assert texts(project) == texts(fresh)


def test_a_keep_rule_and_boilerplate_off_are_final(serve, project):
    whole = {name: f"{name}\nFrom Acme Wiki\n{prose(name, 20)}" for name in NAMES}
    project.configure(serve(wiki()), keep=[{"css": "main", "url": "/Anchors"}]).crawl()
    assert [content for _, _, content in texts(project)[1:3]] == [whole["Anchors"], f"Berths\n{prose('Berths', 20)}"]

    project.configure(keep=[], boilerplate="off").command("apply")
    assert texts(project)[1:] == [("Acme Portal", "All about Acme", whole[name]) for name in NAMES]

    project.configure(boilerplate="auto").command("apply")
    assert texts(project) == clean_texts(["Home", *NAMES])


def test_a_users_pipeline_shapes_the_cleaned_document_and_a_feed_gets_each_page_once(serve, project):
    project.configure(serve(wiki()))
    (project.folder / "own.py").write_text(PIPELINE)

    project.crawl("-s", 'ITEM_PIPELINES={"own.Redact": 300}', "-o", "feed.jsonl")

    *others, dropped_at_second_sight = texts(project)
    expected = clean_texts(["Home", *NAMES[:-1]])
    assert others == [tuple(text.replace("Berths", "X") for text in one) for one in expected]
    assert dropped_at_second_sight[2].endswith(prose("Gates", 20))
    feed = [json.loads(line)["url"] for line in (project.folder / "feed.jsonl").read_text().splitlines()]
    assert sorted(feed) == [document["url"] for document in project.documents()]

    project.command("apply", "-s", 'ITEM_PIPELINES={"own.Redact": 300}')
    assert texts(project)[-1:] == clean_texts(["Gates"])


def test_a_guess_from_the_first_pages_is_corrected_at_the_end(serve, project):
    notice = "<div>Only in the old docs</div>"
    pages = {
        f"/{n}": f"<div>From Acme Wiki</div><h1>Page {n}</h1>{notice * (n < 120)}<p>{prose(n, 20)}</p>"
        for n in range(200)
    }
    project.configure(serve({"/": page("Home", links=pages), **pages}), concurrency=1).crawl("-o", "feed.jsonl")

    feed = [json.loads(line)["content"] for line in (project.folder / "feed.jsonl").read_text().splitlines()]
    assert f"Page 199\n{prose(199, 20)}" in feed
    expected = {f"/{n}": f"Page {n}\n" + "Only in the old docs\n" * (n < 120) + prose(n, 20) for n in range(200)}
    assert project.field("content") == {"/": "", **expected}
