import random

import pytest

from searchbot.document import Section
from searchbot.extract.page import extract
from searchbot.extract.realignment import realign
from searchbot.rules.pages.regions import TextRules
from tests.support.site import prose

MODES = ("auto", "trafilatura", "off")
FIRST, SECOND, THIRD = (prose(seed, 40) + "." for seed in range(3))


def extracted(body, mode="auto"):
    html = f"<title>T</title><nav><h2 id=menu>Menu</h2></nav><main><h1>Guide</h1><p>{prose(9)}.</p>{body}</main>"
    return extract(html.encode(), "text/html; charset=utf-8", "http://abc.test/", TextRules(boilerplate=mode))


def texts(content, sections):
    return {s.anchor: (content[s.start : s.title_end], content[s.title_end : s.end].strip()) for s in sections}


def sections_of(body, mode="auto"):
    page = extracted(body, mode)
    return texts(page.content, page.sections)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "markup",
    [
        '<h2 id="{0}">{1}<a class="headerlink" href="#{0}">¶</a></h2><p>{2}</p>',
        '<section id="{0}"><span id="old-{0}"></span><h2>{1}</h2><p>{2}</p></section>',
        '<div id="{0}"><div><div><h2>{1}<a id="term-{0}"></a></h2></div></div><p>{2}</p></div>',
        '<h2><span id="old-{0}"></span><span class="mw-headline" id="{0}">{1}</span></h2><p>{2}</p>',
        '<div class="mw-heading"><h2 id="{0}">{1}</h2></div><p>{2}</p>',
        '<h2><a name="{0}"></a>{1}</h2><p>{2}</p>',
        '<a name="{0}">\n<!-- -->\n</a>\n<div><h2>{1}</h2><p>{2}</p></div>',
        '<p><span id="{0}"></span></p>\n<h2>{1}</h2><p>{2}</p>',
        '<a name="{0}"><h2>{1}</h2></a><p>{2}</p>',
        '<dl><dt id="{0}">{1}</dt><dd>{2}</dd></dl>',
    ],
)
def test_each_way_to_write_an_anchor_gives_the_same_sections(markup, mode):
    found = sections_of(markup.format("a", "Setting up", FIRST) + markup.format("ü b", "Splitting", SECOND), mode)
    assert ("menu" in found) == (mode == "off")
    found.pop("menu", None)
    assert found == {"a": ("Setting up", FIRST), "ü b": ("Splitting", SECOND)}


def test_a_section_holds_its_subsections_terms_and_notes():
    note = f"<div><h2>Note</h2><p>{SECOND}</p></div>"
    terms = f"<dl><dt id=x>x</dt><dd>Is x.{note}</dd><dt id=y>y</dt><dd>Is y.</dd></dl>"
    assert sections_of(f"<h2 id=a>A</h2>{terms}<p>{FIRST}</p><h3 id=b>B</h3><p>{THIRD}</p><h2>C</h2><p>End</p>") == {
        "a": ("A", f"x\nIs x.\nNote\n{SECOND}\ny\nIs y.\n{FIRST}\nB\n{THIRD}"),
        "x": ("x", f"Is x.\nNote\n{SECOND}"),
        "y": ("y", "Is y."),
        "b": ("B", THIRD),
    }


def test_an_id_that_leads_elsewhere_is_no_anchor():
    twice = f"<h2 id=a>A</h2><p id=text>{FIRST}</p><h2 id=a>B</h2><p>{SECOND}</p>"
    wrapper = f"<div id=wrapper><h2>C</h2><p>{FIRST}</p><h2>D</h2><p>{THIRD}</p></div>"
    assert sections_of(twice + wrapper) == {"a": ("A", FIRST)}


def test_the_edit_link_of_a_wiki_is_not_part_of_the_title():
    edit = '<span class="mw-editsection">[<a href="?action=edit">edit</a>]</span>'
    assert sections_of(f"<h2><span id=a>History</span>{edit}</h2><p>{FIRST}</p>") == {"a": ("History", FIRST)}


@pytest.mark.parametrize(
    "change",
    [
        str.upper,
        lambda text: " ".join(text.split()),
        lambda text: f"Splitting and Notes, in short\n{text}",
        lambda text: text.replace(SECOND[:30], "[removed]"),
        lambda text: text.replace(FIRST[-30:], "[removed]").replace(SECOND[:30], "[removed]"),
        lambda text: text[text.index("Splitting") :],
    ],
)
def test_a_section_follows_its_text_through_a_change(change):
    page = extracted(f"<h2 id=a>Notes</h2><p>{FIRST}</p><h2 id=b>Splitting</h2><p>{SECOND}</p><h2 id=c>Notes</h2>End")
    changed = change(page.content)
    found = texts(changed, realign(page.sections, page.content, changed))
    assert found["b"][0].lower() == "splitting"
    assert found["b"][1].lower().endswith(SECOND[30:].lower())
    assert " ".join(found["c"]).lower() == "notes end"


def test_a_section_whose_title_lost_a_word_is_dropped_and_no_other_takes_its_text():
    page = extracted(f"<h2 id=a>Plans</h2><p>{FIRST}</p><h2 id=project-osprey>Project Osprey</h2><p>{SECOND}</p>")
    changed = page.content.replace("Osprey", "[removed]")
    assert texts(changed, realign(page.sections, page.content, changed)) == {"a": ("Plans", FIRST)}


def test_the_pages_of_a_pdf_follow_the_removal_of_their_running_heads():
    pages = [f"Annual report of ABC\n{text}" for text in (FIRST, SECOND, THIRD)]
    old, new = "\n".join(pages), f"{FIRST}\n{THIRD}"
    sections = [Section(at := old.index(text), at, at + len(text), f"page={n}") for n, text in enumerate(pages, 1)]
    assert texts(new, realign(sections, old, new)) == {"page=1": ("", FIRST), "page=3": ("", THIRD)}


@pytest.mark.parametrize("seed", range(30))
def test_after_any_removal_of_lines_each_line_that_is_left_under_its_heading_is_in_its_section(seed):
    chance = random.Random(seed)
    parts = [(f"Part {n}", [prose(100 * n + k, 12) for k in range(3)]) for n in range(8)]
    page = extracted("".join(f"<h2 id='{title}'>{title}</h2><p>{'<p>'.join(lines)}" for title, lines in parts))
    left = [line for line in page.content.split("\n") if chance.random() < 0.7]
    changed = "\n".join(left)
    assert texts(changed, realign(page.sections, page.content, changed)) == {
        title: (title, "\n".join(line for line in lines if line in left)) for title, lines in parts if title in left
    }
