"""Categories and fields from selectors."""

import re

import pytest

from searchbot.extract.html_page import extract_html
from searchbot.rules.pages.regions import PageField, TextRules
from tests.support.project import path_of
from tests.support.site import Reply, page

DISPOSITION = 'attachment; filename="Mooring rules.txt"'
UNCLEAR = "selects “Last edited on 3/5/2024.”, which holds no clear date. Select another element or an attribute."
PRODUCT = """<title>Drill</title><nav class="crumbs"><a>Shop</a> <a>Power
tools</a> <a>Shop</a> <a></a></nav><h1 data-sku="D-17">Product: Drill</h1>
<table><tr><th>Owner<td><p>Ann</p><p>Lee</p><script>count()</script></table>"""


@pytest.mark.parametrize(
    ("css", "xpath", "attribute", "values"),
    [
        (".crumbs a", None, None, ["Shop", "Power tools"]),
        ("h1, a", None, "data-sku", ["D-17"]),
        ("title", None, None, ["Drill"]),
        (".missing", None, None, None),
        (None, "//th[.='Owner']/following-sibling::td", None, ["Ann Lee"]),
        (None, "//h1/@data-sku", None, ["D-17"]),
        (None, "//h1", "data-sku", ["D-17"]),
        (None, "//td/p/text()", None, ["Ann", "Lee"]),
        (None, "substring-after(//h1, ': ')", None, ["Drill"]),
        (None, "count(//a)", None, ["4"]),
        (None, "boolean(//h2)", None, ["false"]),
        (None, "number(//h2)", None, None),
    ],
)
def test_a_field_selects_text_or_attributes_and_leaves_the_page_as_it_was(css, xpath, attribute, values):
    field = PageField(css, xpath, attribute, None)

    found = extract_html(PRODUCT.encode(), "text/html", "http://h/", TextRules(fields=(field,)))

    assert found.meta.pop(field.tag, None) == values
    assert found == extract_html(PRODUCT.encode(), "text/html", "http://h/", TextRules())


def test_fields_follow_edits_through_apply_and_check_reports_idle_entries(serve, project):
    site = serve({"/": page("Home", "Welcome.", ["/shop/1", "/old/1"]), "/shop/1": PRODUCT, "/old/1": PRODUCT + "Old."})
    project.configure(site, ignore=[{"css": "nav"}], fields=[{"category": "Section", "css": ".crumbs a"}]).crawl()
    assert project.field("categories")["/shop/1"] == {"Section": ["Shop", "Power tools"]}
    assert "tools" not in project.field("content")["/shop/1"]
    site.hits.clear()

    project.configure(
        fields=[
            {"category": "Code", "xpath": "//h1", "attribute": "data-sku", "url": "/shop/"},
            {"category": "Idle", "css": ".unused"},
        ],
        exclude_by_field=[
            *({"field": "all-meta", "match": "D-17"}, {"field": "url", "match": "nowhere"}),
            *({"field": field, "match": "old", "drop": "links"} for field in ("url", "html", "text")),
        ],
        url_rewrites=[{"pattern": "/old/", "to": "/new/"}, {"pattern": "/absent/", "to": "/"}],
    ).command("apply")

    assert project.field("categories") == {"/": {}, "/new/1": {}, "/shop/1": {"Code": ["D-17"]}}
    assert site.hits == []
    checked = project.command("check").stdout
    assert sorted(line.strip() for line in checked.splitlines() if line.startswith(" ")) == [
        "/absent/ to /", "all-meta: D-17", "field .unused", "url: nowhere",
    ]  # fmt: skip


def test_fields_and_overrides_set_what_is_wrong_and_both_back_ends_find_it(serve, any_project):
    def wiki_page(name, edited):
        body = f"<h1>Acme</h1><b id=t>{name} | Acme</b><p class=lead>About {name}.<p>Häuser {name}"
        return f"<title>wiki | Acme</title>{body}<footer lang=de-AT>Last edited on {edited}.</footer>"

    pages = {f"/{n}": wiki_page(f"Page {n}", "3 May 2024, at 10:00" if n else "3/5/2024") for n in range(6)}
    named = Reply(body="Tie up.", headers={"Content-Type": "text/plain", "Content-Disposition": DISPOSITION})
    site = serve({"/": page("Home", "Berths and berths.", [*pages, "/get.php?id=7"]), "/get.php?id=7": named, **pages})
    project = any_project.configure(site)
    project.crawl()
    site.hits.clear()

    (project.profile / "overrides.yml").write_text(
        "- {url: /1, language: FR, published: '2020-01-02 03:00+02:00', keywords: ['berths, boat parking']}\n"
        "- {pattern: '/(2)$', keywords: pier$1}"
    )
    fields = [
        {"field": "title", "css": ".unused"},
        {"field": "Title", "css": "#t"},
        {"field": "abstract", "css": ".lead"},
        {"field": "published", "css": "footer", "url": "/[1-5]$"},
        {"field": "modified", "css": "footer", "url": "/0$"},
        {"field": "language", "css": "footer", "attribute": "lang"},
    ]
    project.configure(fields=fields).command("apply")

    names = ("title", "abstract", "published", "modified", "language", "keywords")
    found = {path_of(document["url"]): [document.get(name) for name in names] for document in project.documents()}
    assert found["/0"] == ["Page 0 | Acme", "About Page 0.", None, None, "de", None]
    assert found["/1"][2:] == ["2020-01-02T01:00:00Z", "2024-05-03T00:00:00Z", "fr", ["berths", "boat parking"]]
    assert found["/2"][2:] == ["2024-05-03T00:00:00Z", "2024-05-03T00:00:00Z", "de", ["pier2"]]
    assert found["/get.php?id=7"][0] == "Mooring rules"
    assert site.hits == []
    assert [path_of(hit["url"]) for hit in project.search("berths")["hits"]] == ["/1", "/"]
    explained = project.command("explain", f"{site.url}/0").stdout
    assert re.findall(r"Field +(.*?)(?:, by|$)", re.sub(r"profile.yml:\d+ ", "", explained), re.MULTILINE) == [
        "(field .unused) does not match",
        "title = Page 0 | Acme",
        "abstract = About Page 0.",
        f"(field footer) {UNCLEAR}",
        "language = de",
    ]
    checked = project.command("check")
    warnings = checked.stdout + checked.stderr
    assert (warnings.count("matched nothing"), warnings.count(UNCLEAR)) == (1, 1)


@pytest.mark.parametrize("order", [1, -1])
def test_a_date_is_read_in_the_language_of_a_field_wherever_that_is_listed(serve, project, order):
    site = serve({"/": '<html lang="en"><title>Ebbe</title><p><b>12. März 2022</b> <i>de</i> Heute ist Ebbe.'})
    fields = [{"css": "b", "field": "published"}, {"css": "i", "field": "language"}][::order]
    project.configure(site, fields=fields).crawl()
    assert project.field("published")["/"].startswith("2022-03-12")
