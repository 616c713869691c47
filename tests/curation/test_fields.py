"""Categories from selectors."""

import pytest

from searchbot.extract.html_page import extract_html
from searchbot.rules.pages.regions import PageField, TextRules
from tests.support.site import page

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
