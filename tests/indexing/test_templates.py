"""Learning a template from extracts, and taking it out of them."""

import random

import pytest

from searchbot.extract.page import extract
from searchbot.indexing.templates.cleaning import clean
from searchbot.indexing.templates.learning import Sample, learn_template
from searchbot.rules.pages.regions import TextRules
from tests.support.site import prose

NAMES = ["Anchors", "Berths", "Cranes", "Docks", "Ferries", "Gates", "Hulls", "Jetties"]
LICENCE = "All text may be copied and changed under the Harbour Licence, if you name its authors and share changes."
WIKI = """<a href="#c">Skip ahead</a><h1 id="top">{name}</h1><div>From Acme Wiki</div>
    <div><a href="#n">Jump to navigation</a> <a href="#s">Jump to search</a></div><p>{text}</p>
    <h2 id="use">Use of {name} <span>[edit]</span></h2><p>More on {name}.</p>
    <div>Edited by {name}man</div><p>{licence}</p><div><a href="/privacy">Privacy</a></div>"""


def read(name, body, title="{name}", head="", url=None):
    html = f"<title>{title}</title>{head}<body>{body}".format(name=name, text=prose(name), licence=LICENCE)
    url = url or f"http://example.org/{name.lower()}"
    return url, extract(html.encode(), "text/html", url, TextRules())


def site(body, names=NAMES, **parts):
    return [read(name, body, **parts) for name in names]


def learned(pages):
    return learn_template(Sample.of(url, page, ["description"]) for url, page in pages)


def cleaned(pages):
    template = learned(pages)
    return [clean(url, page, template).page for url, page in pages]


def test_the_template_leaves_text_headings_sections_and_link_texts():
    page = cleaned(site(WIKI))[0]

    assert page.content == f"Anchors\n{prose('Anchors')}\nUse of Anchors\nMore on Anchors.\nEdited by Anchorsman"
    assert page.headings == ["Anchors", "Use of Anchors"]
    assert page.link_texts == {}
    assert [(page.content[one.start : one.title_end], page.content[one.start : one.end]) for one in page.sections] == [
        ("Anchors", page.content),
        ("Use of Anchors", "Use of Anchors\nMore on Anchors.\nEdited by Anchorsman"),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "<h1>{name}</h1><h2>Parameters</h2><p>{text}</p><h2>Returns</h2><p>Nothing.</p>",
        "<p>Author: <a href=a>{name}man</a>, Topic: <a href=t>{name}</a></p><h1>{name}</h1><p>{text}</p>",
        "<h1>{name}</h1><p>Fits: <a href=a>Skiff</a>, <a href=t>Yawl</a></p><p>{text}</p>",
        "<h2>Parameters</h2><h3>{name}</h3><p>{text}</p><h2>Errors</h2><p>None</p>",
        "<h1>{name}</h1><p><b>Description</b></p><p>{text}</p><p>Warranty: two years</p>",
        "<h1>{name}</h1><table><tr><th>Material<td>Steel<tr><th>Made in<td>Norway</table><p>{text}</p>",
        "<h1>{name}</h1><p>{text}</p><dl><dt>Country of origin<dd>Made in a yard in Norway.</dl>",
        "<h1>{name}</h1><p>{text}</p><ul><li>Resists salt water<li>Needs no oil at all</ul>",
        "<h1>{name}</h1><div>Price</div><div>{name} 12</div><p>{text}</p><div>Colour</div><div>Red</div>",
        "<h1>{name}</h1><pre>import the.harbour.library\nopen({name})</pre><p>{text}</p><pre>close it all\nend</pre>",
        "<h1>{name}</h1><p>{text}</p><p>Never do this while the tide is out.</p><p>{name} are {text}</p>",
        "<h1>{name}</h1><p>{licence}</p><p>Comes as {name}</p>",
        "<h1>{name}</h1><p>{licence}</p>",
    ],
)
def test_content_that_recurs_stays(body):
    pages = site(body)
    assert cleaned(pages) == [page for _, page in pages]


MENU = "".join(f'<a href="/{n}">Department {n}</a><br>' for n in range(60))


@pytest.mark.parametrize(
    "body",
    [
        MENU + "<h1>{name}</h1><p>{text}</p><div>By {name}</div><div>© Acme</div>",
        "<table><tr><td>Acme<td>Intranet</table><h1>{name}</h1><p>{text}</p><div>By {name}</div>",
        "<h1>{name}</h1><p>{text}</p><div>By {name}</div><table><tr><td>Write to the webmaster</table>",
        "<p>Next: <a rel=next href=n>After {name}</a>, Up: <a href=u>Top</a></p><h1>{name}</h1><p>{text}</p>By {name}",
        "<h1>{name}</h1><p>{text}</p><div>By {name}</div><div role=dialog><table><td>n<td>Next page</table></div>",
        "<h1>{name}</h1><div>Acme Handbook</div><p>{text}</p><div>By {name}</div>",
        "<h1>{name}</h1><p>{text}</p><div>By {name}</div><h3>Did this help?</h3><button>Yes</button>",
    ],
)
def test_templates_of_other_shapes_leave_too(body):
    page = cleaned(site(body, title="{name} | Acme Handbook"))[0]
    assert (page.content, page.headings) == (f"Anchors\n{prose('Anchors')}\nBy Anchors", ["Anchors"])


def test_a_banner_and_a_labelled_menu_leave_the_part_of_a_site_that_has_them():
    menu = "".join(f"<li><a href=/{name}>{name}</a>" for name in ["Home", *NAMES[:5]])
    body = (
        "<h1>Acme Docks</h1><h2>{name}</h2><div>Main menu</div><ul>"
        + menu
        + "<li><a href=a>A</a>, <a href=b>B</a></ul>"
    )
    pages = cleaned(site(body + "<p>{text}", NAMES[:5]) + site("<h1>{name}</h1><p>{text}", NAMES[5:]))
    assert [page.content for page in pages] == [f"{name}\n{prose(name)}" for name in NAMES]


def test_a_shared_heading_leaves_only_if_nothing_is_under_it():
    body = "<h1>{name}</h1><p>{text}<h2 id=c>Contents</h2><%s id=u>Use of {name}</%s><p>More on {name}."
    assert cleaned(site(body % ("h2", "h2")))[0].headings == ["Anchors", "Use of Anchors"]
    assert cleaned(site(body % ("h3", "h3")))[0].headings == ["Anchors", "Contents", "Use of Anchors"]


def test_a_sites_name_in_round_brackets_leaves_the_title_whole():
    assert cleaned(site("<p>{text}", title="{name} (Acme: the handbook)"))[0].title == "Anchors"


def test_a_template_line_leaves_a_page_where_it_looks_like_a_label():
    *_, page = cleaned([*site(WIKI), read("Quays", WIKI.replace("Wiki</div>", "Wiki</div><div>(Moved here)</div>"))])
    assert page.content.startswith(f"Quays\n(Moved here)\n{prose('Quays')}")


@pytest.mark.parametrize(
    "body",
    [
        "<h1>{name}</h1><p>{text}</p><p>Contains peanuts.</p>",
        "<h1>{name}</h1><p>Contains peanuts.</p><p>{text}</p>",
        "<h1>{name}</h1><div class=about><p>{text}</p><p>Contains peanuts.</p></div>",
    ],
)
@pytest.mark.parametrize("other_page", ["<p>{text}</p>", "<p>Mini bar, 50 g</p>"])
def test_a_plain_sentence_stays_if_it_tells_most_pages_from_the_others(body, other_page):
    pages = site(body, NAMES[:-1]) + site("<h1>{name}</h1>" + other_page, NAMES[-1:])
    assert cleaned(pages) == [page for _, page in pages]


@pytest.mark.parametrize(
    ("body", "rest"),
    [
        ("<p>We are closed on Sundays.</p><a href=/p>Products</a><h1>{name}</h1><p>{text}</p>", ""),
        ("<h1>{name}</h1><p>{text}</p><a href=/p>Products</a><p>Thanks for visiting.</p>", ""),
        ("<h1>{name}</h1><p>{text}</p><p>Contains peanuts.</p><a href=/p>Products</a>", "\nContains peanuts."),
    ],
)
def test_a_plain_sentence_does_not_shield_the_template_beside_it(body, rest):
    pages = site(body, NAMES[:-1]) + site("<h1>{name}</h1><p>{text}</p>", NAMES[-1:])
    assert cleaned(pages)[0].content == f"Anchors\n{prose('Anchors')}{rest}"


@pytest.mark.parametrize(
    ("footer", "last_page"),
    [
        ("<p>Write to the office.</p>", "<p>{text}</p><p>Write to the office.</p>"),
        ("<p>Write to the office.</p>", "<a href=/a>Anchors</a>"),
        ("<p>Write to the <a href=/office>office</a>.</p>", "<p>{text}</p>"),
        ("<p class=small>Write to the office.</p>", "<p>{text}</p>"),
        ("<hr><p>Write to the office.</p>", "<p>{text}</p>"),
        ("<div><p>Write to the office.</p></div>", "<p>{text}</p>"),
        ("<p>Write to Acme Handbook.</p>", "<p>{text}</p>"),
        ("<p>Copyright 2024, all rights reserved.</p>", "<p>{text}</p>"),
    ],
)
def test_a_sentence_is_a_footer_if_it_is_set_apart_or_on_all_pages_with_text(footer, last_page):
    title = "{name} | Acme Handbook"
    pages = site("<h1>{name}</h1><p>{text}</p>" + footer, NAMES[:-1], title=title)
    pages += site("<h1>{name}</h1>" + last_page, NAMES[-1:], title=title)
    assert cleaned(pages)[0].content == f"Anchors\n{prose('Anchors')}"


def test_a_notice_or_a_tag_on_only_some_pages_stays():
    marked = '<h1>{name}</h1><p>This part is no longer made.</p><p>{text}</p><div><a href="/old">Old parts</a></div>'
    pages = site(marked, NAMES[:5]) + site("<h1>{name}</h1><p>{text}</p>", NAMES[5:])
    assert cleaned(pages) == [page for _, page in pages]


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("Licence", "<h1>{name}</h1><p>{text}</p><p>{licence}</p>"),
        ("Terms", "<h1>{name}</h1><p>{licence}</p>"),
        ("Terms", "<h1>{name}</h1><p>{text}</p><p>{licence}</p><p>{licence}</p>"),
        ("Terms", "<h1>{name}</h1><p>{licence}</p><p>{text}</p>"),
    ],
)
def test_a_licence_stays_on_its_own_page(name, body):
    *others, own = cleaned([*site(WIKI), read(name, body)])
    assert own.content.count(LICENCE) == 1
    assert LICENCE not in others[0].content


def test_a_small_site_and_the_views_of_one_page_have_no_template():
    views = [read("Anchors", WIKI + f"<div>View {n}</div>", url=f"http://example.org/?view={n}") for n in range(9)]
    for pages in (site(WIKI, NAMES[:4]), views + site(WIKI, NAMES[1:3])):
        assert cleaned(pages) == [page for _, page in pages]


@pytest.mark.parametrize("body", ["<h1>{name}</h1>", "<h2>{name}</h2>", "<h1>Acme Portal</h1><h2>{name}</h2>"])
def test_a_title_that_all_pages_share_gives_way_to_the_heading(body):
    pages = cleaned([*site(body + "<p>{text}</p>", title="Acme Portal"), read("Bare", "{text}", title="Acme Portal")])

    assert [page.title for page in pages] == [*NAMES, "Acme Portal"]
    assert (pages[0].headings, pages[0].content) == (["Anchors"], f"Anchors\n{prose('Anchors')}")


def test_a_title_that_is_only_the_sites_name_stays_only_on_a_front_page():
    body, site_url = "<h1>{name}</h1><p>{text}</p>", "http://example.org"
    others = [read(name, body, "Acme", url=site_url + path) for name, path in [("Hi", "/#/"), ("Us", "/#/us")]]
    assert [page.title for page in cleaned(site(body, title="{name} - Acme") + others)] == [*NAMES, "Acme", "Us"]


def test_an_id_in_the_title_gives_way_to_the_heading():
    contents = '<h3>Contents</h3><ul><li><a href="#a">{name}</a><li><a href="#b">Use</a></ul>'
    body = contents + "<h1>{name}</h1><p>{text}</p>"
    ids = {name: f"dba:{name.lower()}" for name in NAMES}
    pages = [read(name, f"<p>{key}</p>{body}", f"{key} [DBA]", url=f"http://a.org/?{key}") for name, key in ids.items()]
    page = cleaned(pages)[0]

    assert (page.title, page.headings, page.opening) == ("Anchors", ["Anchors"], f"Anchors\n{prose('Anchors')}")


def test_each_language_has_its_template_and_a_menu_may_vary():
    def translation(language, label, names):
        menus = (" | ".join(f'<a href="/{code}">{code}</a>' for code in ("en", name[:2])) for name in names)
        body = '<html lang="%s"><h1>{name}</h1><p>%s: %s</p><p>{text}</p>'
        return [read(name, body % (language, label, menu)) for name, menu in zip(names, menus, strict=True)]

    names = [f"{name}{n}" for n in range(3) for name in NAMES]
    pages = translation("en", "Languages", names[:19]) + translation("de", "Sprachen", names[19:])
    assert [page.content for page in cleaned(pages)] == [f"{name}\n{prose(name)}" for name in names]


@pytest.mark.parametrize("seed", range(20))
def test_any_site_loses_only_shared_lines_whatever_the_order(seed):
    rng = random.Random(seed)
    tags = ["p", "div", "h1", "h2", "li", "a", "pre"]
    shared = [(rng.choice(tags), prose(n, rng.choice([1, 3, 20])) + rng.choice(["", ".", ":"])) for n in range(8)]

    def body(name):
        own = [(rng.choice(tags), f"{name} {prose(n, rng.choice([1, 30]))}") for n in range(rng.choice([1, 3, 170]))]
        blocks = [block for block in (*shared[:4], *own, *shared[4:]) if block in own or rng.random() < 0.95]
        return "".join(f'<hr><{tag} id="n{n}" href="/{n}">{text}</{tag}>' for n, (tag, text) in enumerate(blocks))

    pages = [read(name, body(name)) for name in NAMES]
    assert learned(pages) == learned(rng.sample(pages, len(pages)))
    for (_, before), after in zip(pages, cleaned(pages), strict=True):
        assert set(before.content.split("\n")) - set(after.content.split("\n")) <= {text for _, text in shared}
        titles = {one.anchor: before.content[one.start : one.title_end] for one in before.sections}
        for one in after.sections:
            assert after.content[one.start : one.title_end] == titles[one.anchor]
            assert one.title_end <= one.end <= len(after.content)


def test_a_short_page_loses_the_lines_that_the_model_takes_from_the_others():
    pages = site("<h1>{name}</h1><p>{text}</p>")
    for _, page in pages:
        page.clutter = ["From Acme Wiki", "Last changed by"]
    body = "<h1>Contact</h1><div>From Acme Wiki</div><p>Call 12.</p><div>Last changed 2021/01/04 by 10.0.0.1</div>"

    assert cleaned([*pages, read("Contact", body)])[-1].content == "Contact\nCall 12."


def test_a_notice_that_the_model_takes_from_the_others_does_not_hide_a_short_pages_heading():
    pages = site("<h1>{name}</h1><p>{text}</p>", title="Acme Portal")
    for _, page in pages:
        page.clutter = ["This wiki is being moved."]
    body = "<p>This wiki is being moved.</p><a href=/us>us</a><h1>Contact</h1><p>Call 12.</p>"

    page = cleaned([*pages, read("Contact", body, "Acme Portal")])[-1]

    assert (page.title, page.opening) == ("Contact", "Contact\nCall 12.")


def test_the_titles_beyond_the_sample_count_for_the_sites_name():
    pages = site("{text}", NAMES[:4], title="Acme: {name}") + site("{text}", NAMES[4:])
    samples = [Sample.of(url, page, []) for url, page in pages]

    assert learn_template(samples).name.start == ""
    assert learn_template(samples, ["Acme: Keels", "Acme: Locks"]).name.start == "Acme: "
