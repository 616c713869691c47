import unicodedata

import pytest

from searchbot.extract.page import extract
from searchbot.rules.pages.regions import TextRules
from searchbot.search.fields import SECTIONS
from searchbot.search.query.parser import parse_query
from searchbot.search.request import SearchRequest
from searchbot.search.sections import pack_sections
from searchbot.search.snippets import Snippets
from searchbot.search.vocabulary import PLAIN

URL = "https://www.abc.com/guide"


def hit(query, html, **changes):
    page = extract(html.encode(), "text/html; charset=utf-8", URL, TextRules())
    document = {"url": URL, "content": page.content, SECTIONS: pack_sections(page.sections, page.content), **changes}
    return Snippets(parse_query(query), PLAIN, SearchRequest(query).search(1, 0, dict)).hit(document, 1.0, dict)


def marked(found):
    return [found.snippet[start:end] for start, end in found.highlights]


def test_the_section_of_that_name_is_found_after_hundreds_of_mentions_of_one_word():
    before = "<h1>Data</h1><h2 id=more>More on lists</h2>" + "<p>A list has methods, as any list does.</p>" * 200
    found = hit("list comprehension", f"{before}<h2 id=lc>List Comprehensions</h2><p>They are concise.</p><h2>End</h2>")
    assert found.section == ("List Comprehensions", f"{URL}#lc")
    assert found.snippet == "List Comprehensions They are concise."
    assert marked(found) == ["List", "Comprehensions"]
    assert SECTIONS not in found.document


def test_a_definition_wins_over_mentions_and_text_after_it_belongs_to_the_heading():
    html = """<h1>Settings</h1><h2 id=memory>Memory</h2><dl><dt id=hash>hash_mem</dt><dd>Twice work_mem, or work_mem.
        <dt id=work>work_mem (integer)</dt><dd>For sorting.</dl><p>Restart afterwards.</p>"""
    assert hit("work_mem", html).section == ("work_mem (integer)", f"{URL}#work")
    assert hit("restart", html).section == ("Memory", f"{URL}#memory")


def test_a_long_signature_wins_over_a_longer_name():
    html = """<h1>Statistics</h1><dl><dt id=low>stats.median_low(x)<dd>The lower one.
        <dt id=median>stats.median(data, weights=None, method="linear", keep_dimensions=False)<dd>The middle.</dl>"""
    assert hit("stats.median", html).section.url == f"{URL}#median"


def test_words_in_one_sentence_win_over_the_same_words_far_apart():
    filler = " Other things are said here." * 6
    apart, together = f"You delete it.{filler} A stopped one waits.", f"You delete a stopped one.{filler} It waits."
    html = f"<h1>Instances</h1><h2 id=a>Notes</h2><p>{apart}<h2 id=b>Limits</h2><p>{together}"
    assert hit("delete stopped", html).section.title == "Limits"


@pytest.mark.parametrize("heading", ["<h1>", "<h1 id=top>"])
def test_the_title_of_the_page_leads_to_its_top(heading):
    html = f"{heading}Vacuum</h1><p>Frees space.</p><h2 id=a>When to vacuum by hand</h2><p>Vacuum at night.</p>"
    assert hit("vacuum", html).section is None


def test_the_name_of_the_page_leads_to_its_top_and_is_no_section():
    html = """<div id=name><h2>json</h2><p>An encoder, and nothing that you would need to install.</div>
        <dl><dt id=dumps>json.dumps(obj)<dd>Writes json, as json.dump does.</dl><p>The end."""
    title = "json — Encoder and decoder"
    assert (hit("install", html).section.title, hit("install", html, title=title).section) == ("json", None)
    assert (hit("dumps", html).section.title, hit("dumps", html, title="Dumps").section) == ("json.dumps(obj)", None)
    assert hit("json dumps", html, title=title).section.title == "json.dumps(obj)"


def test_the_heading_of_the_page_is_no_section_though_a_line_stands_above_it():
    html = "<p>dba:vacuum</p><h1 id=top>Vacuum</h1><p>Frees space.</p><h2 id=a>By hand</h2><p>At night.</p>"
    assert hit("space", html, title="Other").section == ("Vacuum", f"{URL}#top")
    assert hit("space", html, title="Vacuum").section is None


@pytest.mark.parametrize(("query", "title"), [("数据库", "备份"), ("バックアップ", "保存")])
def test_matches_are_marked_in_chinese_and_japanese(query, title):
    found = hit(
        query, "<h1>😀</h1><h2 id=备份>备份</h2>😀请先关闭数据库再复制。<h2 id=保存>保存</h2>毎日バックアップします。"
    )
    assert (found.section.title, marked(found)) == (title, [query])


def test_an_anchor_is_encoded_and_separate_accents_do_not_shift_the_sections():
    text = unicodedata.normalize("NFD", "<h1>Été</h1>" + "é" * 50 + "<h2 id=x>Crème brûlée</h2><p>Sucre</p>")
    found = hit("sucre", text.replace("id=x", "id='é \"<50%>(a)'"))
    assert found.section == ("Crème brûlée", f"{URL}#%C3%A9%20%22%3C50%25%3E(a)")


@pytest.mark.parametrize("changes", [{"url": f"{URL}#/route"}, {"content": "Changed by the cluster: sugar"}])
def test_no_section_is_named_where_its_link_would_be_wrong(changes):
    html = "<h1>Food</h1><h2 id=x>Sweets</h2><p>Sugar</p>"
    assert hit("sugar", html).section
    assert hit("sugar", html, **changes).section is None
