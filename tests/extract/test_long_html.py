"""Pages with more markup than fits in memory."""

import pytest

from searchbot.extract import long_html
from searchbot.extract.html_page import extract_html
from searchbot.rules.pages.regions import TextRules


def read(monkeypatch, source, encoding="utf-8"):
    monkeypatch.setattr(long_html, "MAX_TAGS", 100)
    return extract_html(source.encode(encoding), "text/html", "http://h/", TextRules())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_beginning_gives_the_text_and_the_whole_page_gives_links(monkeypatch, encoding):
    rows = "".join(f'<tr><td><a href="{n}">Café für {n}</a>' for n in range(200))
    head = f'<title>Berths</title><base href="/b/"><style>{" " * 200_000}</style>'

    page = read(monkeypatch, f'{head}<table>{rows}</table><a href="no" rel="nofollow">', encoding)

    assert (page.title, page.cut) == ("Berths", True)
    assert page.content.split("\n") == [f"Café für {n}" for n in range(24)]
    assert page.links == [f"http://h/b/{n}" for n in range(200)]


def test_of_too_many_links_the_last_are_kept(monkeypatch):
    monkeypatch.setattr(long_html, "MAX_LATER_LINKS", 2)

    page = read(monkeypatch, "<br>" * 100 + "".join(f'<a href="{n}">' for n in range(300)))

    assert page.links == ["http://h/298", "http://h/299"]


def test_scripts_and_comments_cut_nothing(monkeypatch):
    page = read(monkeypatch, f"<script>{'a<b;' * 500}</script><!--{'<p>' * 500}--><p>Quay")

    assert (page.content, page.cut) == ("Quay", False)


def test_a_table_of_over_a_million_rows_is_indexed(project, serve):
    table = f"<title>Berths</title><table>{'<tr><td>berth</td><td>7</td></tr>' * 1_300_000}</table><a href=/next>"
    project.configure(serve({"/": table, "/next": "<p>Quay"})).crawl()

    assert {path: text[:7] for path, text in project.field("content").items()} == {"/": "berth\n7", "/next": "Quay"}
