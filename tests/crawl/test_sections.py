"""Sections from the page to the hit, on both back ends."""

import json
from contextlib import closing

from benchmarks.generated_pdfs import _pdf
from searchbot.backends.opening import open_searcher
from searchbot.profile.loader import load_setup
from searchbot.profile.locations import shipped_mappings
from searchbot.search.fields import SECTIONS
from searchbot.search.query.parser import parse_query
from searchbot.search.searcher import Search
from tests.support.site import Reply

GUIDE = """<title>Guide</title><p>Outside.</p><main><h1>Guide</h1><p>Written by Jane Roe, who knows it all.</p>
    <h2 id="start">Starting</h2><p>Press the green button.</p>
    <h2 id="staff" class="internal">Staff only</h2><p class="internal">The safe is behind the painting.</p>
    <h2 id="osprey">Project Osprey</h2><p>Nothing is decided about wings.</p>
    <h2 id="part">Splitting</h2><p>Cut along the dotted line.</p></main><a href="/report.pdf"></a>"""
PIPELINE = """
class Redact:
    def process_item(self, item):
        text = item["content"].replace("Jane Roe", "X").replace("Osprey", "X")
        return {**item, "content": " ".join(text.split())}
"""


def first_hit(project, query, limit=10):
    with closing(open_searcher(load_setup(str(project.profile)))) as searcher:
        return searcher.search(Search(parse_query(query), limit=limit)).hits[0]


def test_a_hit_links_to_its_section_whatever_rules_and_pipelines_did(serve, any_project):
    report = _pdf([["Income rose in spring"], [], ["Outlook for walnuts"]])
    site = serve({"/": GUIDE, "/report.pdf": Reply(body=report, headers={"Content-Type": "application/pdf"})})
    rewrites = [{"prefix": site.url, "to": "https://www.abc.com"}]
    project = any_project.configure(site, keep=[{"css": "main"}], ignore=[{"css": ".internal"}], url_rewrites=rewrites)
    (project.folder / "own.py").write_text(PIPELINE)
    settings = "from searchbot.settings import *\nITEM_PIPELINES = {'own.Redact': 300}\n"
    (project.folder / "own_settings.py").write_text(settings)
    (project.folder / "scrapy.cfg").write_text("[settings]\ndefault = own_settings\n")

    project.crawl()

    for limit in (10, 50):  # a cluster is asked for the documents of many hits separately
        hit = first_hit(project, "dotted", limit)
        assert hit.section == ("Splitting", "https://www.abc.com/#part")
        assert "wings" not in hit.snippet
    assert first_hit(project, "green").section == ("Starting", "https://www.abc.com/#start")
    assert first_hit(project, "wings").section is None
    assert first_hit(project, "walnuts").section == ("Page 3", "https://www.abc.com/report.pdf#page=3")
    assert not any(SECTIONS in document for document in [hit.document, *project.documents()])


def test_an_anchor_that_changes_alone_reaches_the_index(serve, any_project):
    site = serve({"/": GUIDE, "/report.pdf": "<p>Gone</p>"})
    any_project.configure(site).crawl()
    site.pages["/"] = GUIDE.replace('id="part"', 'id="splitting"')

    any_project.crawl()

    assert first_hit(any_project, "dotted").section.url == f"{site.url}/#splitting"


def test_mappings_that_do_not_name_sections_give_them_too(serve, elastic_project):
    mapping = json.loads((shipped_mappings() / "default.json").read_bytes())
    del mapping["mappings"]["properties"][SECTIONS]
    mapping["mappings"]["_source"]["excludes"].remove(SECTIONS)
    (folder := elastic_project.folder / "es_mappings").mkdir()
    (folder / "default.json").write_text(json.dumps(mapping))
    site = serve({"/": GUIDE, "/report.pdf": "<p>Gone</p>"})

    elastic_project.configure(site).crawl()

    hit = first_hit(elastic_project, "dotted")
    assert hit.section == ("Splitting", f"{site.url}/#part")
    assert not any(SECTIONS in document for document in [hit.document, *elastic_project.documents()])


def test_the_link_of_a_section_leaves_out_a_secret(serve, project):
    site = serve({"/guide?key=s3cr3t-value": GUIDE.replace("Written", "Key s3cr3t-value."), "/report.pdf": "<p>Gone"})
    project.environment["KEY"] = "s3cr3t-value"
    project.configure(start_urls=[f"{site.url}/guide?key=${{KEY}}"]).crawl()

    (hit,) = project.search("dotted")["hits"]

    assert hit["section"] == {"title": "Splitting", "url": f"{site.url}/guide#part"}
