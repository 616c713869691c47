"""What a visitor sees or can open is text, and what a browser follows is a link."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.extract.html_page import extract_html
from searchbot.rules.pages.regions import Region, TextRules
from searchbot.rules.patterns.pattern import Line, Pattern
from tests.support.site import Reply, page

LINE = Line("profile.yml", 1, "")
CRANE = '<img src=c.jpg alt="A crane at work">'
FRAME = '<iframe src=unused srcdoc="<title>No</title><p>Tides <a href=tides>today</a>">old browsers</iframe>'
SHADOW = "<template shadowrootmode=open>"


def extract(html, *regions, encoding="utf-8"):
    return extract_html(html.encode(encoding), f"text/html; charset={encoding}", "http://h/", TextRules(regions))


@pytest.mark.parametrize(
    ("html", "content"),
    [
        ("<button aria-controls='x a1'>Why?</button><div id=a1 hidden>So.</div><p id=a2 hidden>No", "Why?\nSo."),
        ("<header><button aria-controls=m></button></header><div id=m hidden>Menu</div>Text", "Text"),
        ("<button aria-controls=m aria-haspopup=menu></button><div id=m hidden>Menu</div>Text", "Text"),
        (f"See{FRAME}", "See\nTides today"),
        (f"<p>Look:{CRANE}here{CRANE}", "Look: here\nA crane at work"),
        (f"<a href=big.jpg>{CRANE}</a>", "A crane at work"),
        (f"<figure>{CRANE}<figcaption>A crane at work.</figure>", "A crane at work."),
        (f"Text<a href=/other>{CRANE}</a><img alt='My photo.jpg'><img alt=Note><img alt='New item' width=16>", "Text"),
        (f"<div>{SHADOW}<h2><slot name=t>None</slot></h2><slot></slot></template>Text<b slot=t>Top</b>", "Top\nText"),
        (f"<div>{SHADOW}<slot>Default</slot> <x-y>{SHADOW}inner</template></x-y></template> </div>", "Default inner"),
        (f"<div>{SHADOW}Shown</template>Unassigned</div><template>Inert</template>", "Shown"),
        ("<pre><span class=ln>1</span><span>kubectl apply</span>\n<span class=line>42</span>", "kubectl apply\n42"),
        ("<div class=line><span class=lineno> 1</span>int main</div>", "int main"),
        ("<table><td class=linenos><pre>1\n2</pre><td><pre>ls\npwd</pre></table>", "ls\npwd"),
        ("<div><pre>ls</pre><div class=line-numbers-wrapper>1<br>2</div></div>", "ls"),
        ("<div class=line-numbers><pre class=line-numbers>42</pre></div><p class=airline-number>815", "42\n815"),
        ("<h2>Berths<a href=#b><span class=sr-only>Permalink to this heading</span></a></h2>", "Berths"),
        ("<h2><a href=#b><span>Berths</span><i class=material-icons>link</i></a></h2>", "Berths"),
        ("<p><i class=Material-Icons>home</i>Start<pre><span class=LN>1</span>ls</pre>", "Start\nls"),
        ("<h2>Berths <a href=#b>Link to this section</a></h2>", "Berths"),
        ("<h2>Berths</h2><a href=#b><span class=visually-hidden>Section titled Berths</span></a>", "Berths"),
        ("<h2><a href=#l class=has-icon>Link</a></h2><h2>See <a href=#b>Berths</a></h2>", "Link\nSee Berths"),
    ],
)
def test_the_text_is_what_a_visitor_reads(html, content):
    assert extract(html).content == content


@pytest.mark.parametrize(
    ("html", "region"),
    [
        (
            "<!--a-->{}<!--z-->Text",
            Region(LINE, False, (Pattern.literal("<!--a-->", LINE), Pattern.literal("<!--z-->", LINE))),
        ),
        (
            "{}<!--a-->Text<!--z-->",
            Region(LINE, True, (Pattern.literal("<!--a-->", LINE), Pattern.literal("<!--z-->", LINE))),
        ),
        ("{}Text", Region(LINE, False, css="img, iframe, x-y")),
        ("{}<main>Text", Region(LINE, True, css="main")),
        ("<!--googleoff: index-->{}<!--googleon: index-->Text", None),
        ("<div class=nospy>{}</div>Text", None),
        ("<div data-elastic-exclude>{}</div>Text", None),
    ],
)
def test_what_a_rule_leaves_out_does_not_come_back_from_an_attribute(html, region):
    html = html.format(f"{CRANE}{FRAME}<x-y>{SHADOW}Shadow</template></x-y>")
    assert extract(html, *filter(None, [region])).content == "Text"


def test_an_images_text_belongs_to_its_section():
    found = extract(f"<h2 id=a>Quay</h2>{CRANE}<h2 id=b>Dock</h2><p>Dry.<img alt='Two ships'><footer>{CRANE}</footer>")
    assert [(found.content[start:title], found.content[title:end]) for start, title, end, _ in found.sections] == [
        ("Quay", "\nA crane at work"),
        ("Dock", "\nDry.\nTwo ships"),
    ]


def test_nosnippet_text_is_indexed_but_opens_no_abstract():
    found = extract("<p><span data-nosnippet>Members only:</span> Gate code")
    assert (found.content, found.opening) == ("Members only: Gate code", "Gate code")


def test_each_kind_of_link_is_followed():
    found = extract(
        "<link rel=alternate hreflang=de href=de><link rel=next href=2><link rel=stylesheet href=s>"
        "<link rel=alternate hreflang=de type=application/rss+xml href=feed>"
        "<embed src=a.pdf><object data=b.pdf></object>"
        f"<object type=image/svg+xml data=i></object>{FRAME}<svg><a xlink:href=map /></svg><p>{SHADOW}<a href=in>"
    )
    assert found.links == [f"http://h/{path}" for path in ("de", "2", "a.pdf", "b.pdf", "tides", "map", "in")]


@pytest.mark.parametrize(
    ("encoding", "reference", "sent"),
    [
        ("windows-1252", "Köln?ort=Köln&amp;x=€ &#x436;#ö", "K%C3%B6ln?ort=K%F6ln&x=%80%20%26%231078%3B"),
        ("shift_jis", "?q=表", "?q=%95\\"),
        ("utf-16", "?ort=Köln", "?ort=K%C3%B6ln"),
    ],
)
def test_a_query_is_sent_in_the_pages_encoding(encoding, reference, sent):
    assert extract(f'<% x %><a href="{reference}">', encoding=encoding).links == [f"http://h/{sent}"]


PIECES = [SHADOW, "</template>", "<slot>", "<slot name=a>", "<p slot=a>", "<div>", "</div>", "<h2>", "<a href=#x>",
          "word", CRANE, FRAME, "<pre>", "<i class=ln>", "1", "<table>", "<time>", "<svg>", "<frameset>"]  # fmt: skip


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_no_nesting_raises_or_repeats_text(pieces):
    assert extract("".join(pieces)).content.count("word") <= pieces.count("word")


def test_a_crawl_sends_a_query_as_the_page_encodes_it(serve, project):
    home = Reply(body='<embed src="plan?ort=Köln">Plans'.encode("cp1252"), headers={"Content-Type": "text/html"})
    site = serve({"/": home, "/plan?ort=K%F6ln": page("Plan", "Quays.")})
    project.configure(site).crawl()
    assert project.paths() == ["/", "/plan?ort=K%F6ln"]
