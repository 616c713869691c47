"""Dates in <time> elements and in text, and the names of downloads."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.extract.dates import written_date
from searchbot.extract.page import extract
from searchbot.rules.pages.header_links import download_as_html
from searchbot.rules.pages.regions import TextRules

OWN, LATER, OTHER = (f'<time datetime="2024-05-0{day}">{day} May</time>' for day in (1, 2, 9))
TEASER = f'<h2><a href="/other">Another post</a></h2>{OTHER}'


@pytest.mark.parametrize(
    ("html", "published", "modified"),
    [
        (f"<h1>Post</h1><div>{OWN} by Ann</div>", 1, None),
        (f"<article><header>{OWN}<h1><a href=/post>Post</a></h1></header></article>", 1, None),
        (f"<h1>Post</h1><article><p>{OWN}</article>", 1, None),
        (f"<h1>Post</h1><p>Last updated: {LATER}<p>Posted on {OWN}.", 1, 2),
        (f"<h1>Post</h1><p>Posted on {OWN}, updated on {LATER}.", 1, 2),
        (f"<h1>Post</h1><div class=post-modified>{LATER}</div>", None, 2),
        (f"<h1>Post</h1><footer>Zuletzt geändert: {LATER}</footer>", None, 2),
        (f"<body class=has-comments><h1>Post</h1>{OWN}<div id=comments>{OTHER}</div>", 1, None),
        (f"<header>{OTHER}<h1>Site</h1></header><aside>{OTHER}</aside><main><h1>Post</h1>{OWN}</main>", 1, None),
        (f"<div>{TEASER}</div><article><h1>Post</h1>{OWN}</article>", 1, None),
        (f"<meta name=date content=2024-05-01><h1>Post</h1>{OTHER}", 1, None),
        ("<h1>Post</h1><time>2024-05-01</time>", 1, None),
        (f"<article><h1>Post</h1>{OWN}<p>It rains.</p></article>", 1, None),
        (f"<article><h1>Post</h1>We meet on <b>{OTHER}</b>.<p>It rains.</p></article>", None, None),
        ("<h1>Post</h1><footer><li>This page was last edited on 2 May 2024, at 12:37.</footer>", None, 2),
        ("<h1>Post</h1><div><bdi>post.txt</bdi> · Last modified: 2024/05/02 12:12 by Ann</div>", None, 2),
        ("<html lang=de><h1>Post</h1><p id=info-lastmod>Diese Seite wurde am 2. Mai 2024 bearbeitet.", None, 2),
        ("<h1>Law</h1><p>The act was last changed on 9 May 2024.<aside>Updated: 2024-05-09</aside>", None, None),
        ("<h1>Files</h1><p>A · Last modified: 2024-05-02<p>B · Last modified: 2024-05-09", None, None),
        (f"<h1>Contact</h1><ol class=comment-list><li>{OTHER}</ol>", None, None),
        (f"<article><h1>Contact</h1><article>{OTHER} Thanks!</article></article>", None, None),
        (f"<h1>Contact</h1><ul><li><a href=/other>Post</a> {OTHER}<li><a href=/x>X</a> {LATER}</ul>", None, None),
        (f"<main><article>{TEASER}</article><article>{TEASER}</article></main>", None, None),
        (f"<h1>Results</h1><article>{TEASER.replace('<time', '<time class=published')}</article>", None, None),
        (f"<h1>Concert</h1><p>We play on {OTHER}.", None, None),
        (f"<h1>Changes</h1><h2>3.0</h2>{OTHER}<h2>2.0</h2>{LATER}<h2>1.0</h2>{OWN}", None, None),
        ("<h1>Soup</h1><time datetime=PT20M>20 minutes</time><footer>© <time>2024</time></footer>", None, None),
    ],
)
def test_only_the_pages_own_time_dates_it(html, published, modified):
    page = extract(html.encode(), "text/html; charset=utf-8", "http://h/post", TextRules())
    assert [page.published, page.modified] == [day and f"2024-05-0{day}T00:00:00Z" for day in (published, modified)]


@pytest.mark.parametrize(
    ("text", "language", "day"),
    [
        ("Last modified: 2024/05/31 14:02 by ann", None, "2024-05-31"),
        ("At 2024-05-31T23:30:00-02:00.", None, "2024-06-01"),
        ("2024年5月3日", "ja", "2024-05-03"),
        ("Stand: 3.5.2024", "de", "2024-05-03"),
        ("5/31/2024", None, "2024-05-31"),
        ("31/5/2024", None, "2024-05-31"),
        ("Posted May 3rd, 2024 by Ann", "xx", "2024-05-03"),
        ("am 3. März 2024 um 10:00", "de", "2024-03-03"),
        ("3 de mayo de 2024", "es", "2024-05-03"),
        *((text, None, None) for text in ("3/5/2024", "May 2024", "yesterday", "2024-02-30", "3 boats 2024", "1.2.3")),
    ],
)
def test_a_written_date_is_read_only_if_it_is_clear(text, language, day):
    assert ((found := written_date(text, language)) and found[:10]) == day


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.dates().filter(lambda day: day.year > 999), st.text("0123456789 ./-T:+Mayé", max_size=30), st.binary())
def test_dates_come_back_and_no_text_or_header_raises(day, noise, header):
    assert written_date(f"on {day.day}.{day.month}.{day.year}") == f"{day}T00:00:00Z"
    assert (written_date(noise) or "Z").endswith("Z")
    assert download_as_html(b"attachment; filename=" + header).isprintable()


@pytest.mark.parametrize(
    ("path", "disposition", "title"),
    [
        ("download.php?id=7", b'attachment; filename="Mooring rules.txt"', "Mooring rules"),
        ("get/7", b"inline;FILENAME=Mooring_rules.txt", "Mooring rules"),
        ("get/7", b"attachment; filename=Koln.txt; filename*=UTF-8''K%C3%B6ln.txt", "Köln"),
        ("get/7", 'attachment; filename="C:\\files\\Köln; <b>.txt"'.encode(), "Köln b"),
        ("get/7", 'attachment; filename="Köln.txt"'.encode("latin-1"), "Köln"),
        ("mooring-rules.txt", b"attachment; filename=download.txt", ""),
        ("rules?v=2", b"attachment; filename=9f86d081884c.txt", ""),
        ("rules", b"attachment", ""),
    ],
)
def test_a_file_without_a_title_takes_its_download_name_if_that_says_more(path, disposition, title):
    header = download_as_html(disposition)
    assert extract(b"Tie up.", "text/plain", f"http://h/{path}", TextRules(), header_links=header).title == title
