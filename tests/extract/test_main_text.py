import random
import subprocess
import sys
import time

import numpy as np
import pytest
import turbohtml

from benchmarks.extraction_data import Page, SnippetPage, snippet_scores
from benchmarks.extraction_labels import snippet_labels
from benchmarks.extraction_training import examples_of, train
from searchbot.extract.main_text import page_text
from searchbot.extract.main_text.model import Model, likeliest_blocks, shipped_model

MODES = ["auto", "trafilatura", "off"]
NAV = '<nav><a href="/">Home</a> <a href="/about">About</a></nav>'
FOOTER = "<footer>© Acme Ltd</footer>"
SENTENCES = {
    "English": "The council met on Monday, and agreed after a long debate to mend the old bridge in stage {}. ",
    "Russian": "Совет собрался в понедельник и после долгих споров решил починить старый мост на этапе {}. ",
    "Japanese": "議会は月曜日に開かれ、長い議論の末、第{}段階で古い橋を修理することに合意した。",
    "Thai": "สภาประชุมกันเมื่อวันจันทร์และหลังจากถกเถียงกันนานก็ตกลงที่จะซ่อมสะพานเก่าในระยะที่{}",
}


def text_of(html, mode="auto"):
    return page_text(turbohtml.parse(html), mode)


def lines_of(html, mode="auto"):
    return text_of(html, mode).lines


def paragraphs(language="English", count=16):
    return [(SENTENCES[language].format(number) * 3).strip() for number in range(count)]


def tagged(tag, texts):
    return "".join(f"<{tag}>{text}</{tag}>" for text in texts)


def elaborate(content):
    """A page with enough classes to go to the model, and with clutter that no landmark gives away."""
    teasers = "".join(f'<div class="teaser t{n}"><a href="/{n}">Another story {n}</a></div>' for n in range(30))
    return (
        f'{NAV}<main>{content}</main><div class="related-posts">{teasers}</div>'
        f'<div class="newsletter"><p>Subscribe now!</p></div>{FOOTER}'
    )


def article(inside="", language="English"):
    texts = paragraphs(language)
    return elaborate(f"<article><h1>Bridge</h1>{tagged('p', texts[:8])}{inside}{tagged('p', texts[8:])}</article>")


@pytest.mark.parametrize(
    ("html", "lines"),
    [
        (f"{NAV}<h1>Budget</h1><p>Three words here.</p>{FOOTER}", ["Budget", "Three words here."]),
        ('<body>one line <a href="/x">link</a></body>', ["one line link"]),
        ('<header>Acme</header><div class="sidebar">Aside</div><p>Text</p><div id="footer">Legal</div>', ["Text"]),
        ('<div class="cookie-banner">We use cookies on this site.</div><p>Text</p>', ["Text"]),
        (f"<header><h1>Budget</h1><p>For 2030</p></header>{NAV}<p>Text</p>", ["Budget", "For 2030", "Text"]),
        (f"<header><h1>Budget</h1>{NAV}</header><p>Text</p>", ["Budget", "Text"]),
        ("<p>Before</p><main>Inside</main><p>After</p>", ["Before", "Inside", "After"]),
    ],
)
def test_a_tiny_page_loses_only_its_landmarks(html, lines):
    assert lines_of(html) == lines


@pytest.mark.parametrize(
    "content",
    [
        "<ul><li><span>One</span></li><li><span>Two</span></li></ul>",
        "<table><tr><td><ul><li>One<li>Two</ul></table>",
        '<table><tr class="header"><th>One<tr><td>Two</table>',
        "<dl><dt>One<dd>Two</dl>",
        "<pre>One\n  Two</pre>",
        '<ul><li><a href="/1">One</a><li><a href="/2">Two</a></ul>',
        '<main><nav><a href="/1">One</a><br><a href="/2">Two</a></nav></main>',
        '<div class="card"><div class="card-header">One</div><div class="card-footer">Two</div></div>',
        "<article><header>One</header><footer>Two</footer></article>",
        '<div class="menu"><p>One</p><p>Two</p></div>',
        '<section id="navigation"><h2>One</h2><p>Two</p></section>',
        '<div class="section"><p>One</p><div class="sidebar">Two</div></div>',
        "<header><main>One</main><p>Two</p></header>",
        '<div role="tabpanel" hidden>One</div><div hidden id="S:0">Two</div><div hidden>Three</div>',
    ],
)
def test_content_of_any_shape_is_kept(content):
    assert lines_of(NAV + content + FOOTER) == ["One", "Two"]


@pytest.mark.parametrize("mode", MODES)
def test_a_page_with_visible_text_is_never_empty(mode):
    assert lines_of(NAV, mode) == ["Home About"]


@pytest.mark.parametrize("mode", MODES)
def test_a_page_without_visible_text_has_no_lines(mode):
    assert text_of("<title>T</title><script>x</script><p> </p>", mode) == ([], [], [], ())


def test_off_keeps_all_visible_text():
    assert lines_of(f"{NAV}<p>Text</p>{FOOTER}", "off") == ["Home About", "Text", "© Acme Ltd"]


@pytest.mark.parametrize(
    ("html", "lines"),
    [
        ("<div>a<p>b</p>c<br>d</div>", ["a", "b", "c", "d"]),
        ("<b>W</b>ord <span>spl</span><span>it</span> <i>H</i><sub>2</sub>O", ["Word split H2O"]),
        ("quay<sup>1</sup> pier<a href=#b><sup>ii</sup></a> <sup>3</sup>Note", ["quay 1 pier ii 3 Note"]),
        ("km<sup>2</sup> 1<sup>st</sup> <sup>14</sup>C Dir<sup>eur</sup>", ["km2 1st 14C Direur"]),
        ('<a href="/a">one</a><a href="/b">two</a>', ["one two"]),
        ("<span>Price</span><span>12</span><span>Euro</span>", ["Price 12 Euro"]),
        ("<pre><span>get</span><span>Name</span></pre>", ["getName"]),
        ("one<img src=x>two\nthree hy\xadphen", ["one two three hyphen"]),
    ],
)
def test_words_are_neither_glued_nor_split(html, lines):
    assert lines_of(html) == lines


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("mark", ["¶", "#", "<span>§</span>"])
def test_permalink_marks_are_left_out(mode, mark):
    texts = paragraphs(count=4)
    html = f'<article><h2>C# notes<a href="#notes">{mark}</a></h2>{tagged("p", texts)}</article>'
    assert text_of(html, mode)[:2] == (["C# notes", *texts], ["C# notes"])


def test_headings_are_those_of_the_kept_text():
    html = "<header><h1>Acme</h1></header><nav><h2>Menu</h2></nav><h1>Budget</h1><h2>Part<br>one</h2>"
    assert text_of(html).headings == ["Budget", "Part one"]


def test_the_h1_is_a_heading_even_when_its_text_is_dropped():
    assert text_of('<header><h1><a href="/">Acme</a></h1></header><h2>Part</h2>')[:2] == (["Part"], ["Acme", "Part"])


@pytest.mark.parametrize("language", SENTENCES)
def test_the_model_finds_an_article_in_any_script(language):
    assert lines_of(article(language=language)) == ["Bridge", *paragraphs(language)]


def test_code_tables_and_definitions_in_an_article_are_kept():
    inside = "<table><tr><td>a<td>1</table><p>" + SENTENCES["English"] + "</p><dl><dt>b<dd>2</dl><pre>c\n3</pre>"
    assert set("a1b2c3") <= set(lines_of(article(inside)))


def test_a_section_with_code_is_kept_whole():
    inside = '<pre>x = 1</pre><div class="related"><a href="/y">See y</a></div>'
    assert "See y" in lines_of(article(inside))


def test_every_post_of_a_forum_is_kept():
    posts = "".join(f'<div class="post"><div class="message">{text}</div></div>' for text in paragraphs())
    assert lines_of(elaborate(posts)) == paragraphs()


@pytest.mark.parametrize("introduction", ["", f"<p>{paragraphs()[0]}</p>"])
def test_a_table_of_contents_that_is_the_content_is_kept(introduction):
    titles = [f"Chapter {number} of the guide" for number in range(40)]
    links = tagged("li", [f'<a href="/{title}">{title}</a>' for title in titles])
    assert set(titles) <= set(lines_of(elaborate(f"<h1>Guide</h1>{introduction}<ul>{links}</ul>")))


@pytest.mark.parametrize(
    "frame", ["<main>{menu}<article>{text}</article></main>", "<main role=none><aside>Acme{menu}</aside>{text}</main>"]
)
def test_a_long_menu_beside_a_short_article_is_no_table_of_contents(frame):
    menu = "<nav>" + tagged("p", [f'<a href="/{number}">Chapter {number}</a>' for number in range(40)]) + "</nav>"
    text = "<h1><a href=#us>Contact</a></h1><p>Call us.</p>"
    assert lines_of(frame.format(menu=menu, text=text)) == ["Contact", "Call us."]
    assert len(lines_of(f"<main>{text}{menu}</main>")) == 42


def test_a_paragraph_that_an_elaborate_page_repeats_is_kept_once():
    assert lines_of(article(f"<p>{paragraphs()[0]}</p>")).count(paragraphs()[0]) == 1


def test_an_unsure_model_keeps_more_than_its_best_guess():
    lengths = np.full(21, 100.0)
    assert likeliest_blocks(np.array([0.9] + [0.1] * 20), lengths).all()
    assert likeliest_blocks(np.array([0.9] + [0.001] * 20), lengths).sum() == 1


def blog(head, mark=""):
    """Few classes, and clutter that no landmark gives away."""
    links = tagged("li", [f'<a href="/{n}">Another story {n}</a>' for n in range(10)])
    return (
        f'<head>{head}</head><div class="entry"><h1>Bridge{mark}</h1>{tagged("p", paragraphs())}</div>'
        f'<div class="related"><h3>Related posts</h3><ul>{links}</ul></div>'
    )


@pytest.mark.parametrize(
    "head",
    [
        '<meta property="og:type" content="article">',
        '<link rel="alternate" type="application/rss+xml" href="/feed">',
        '<script src="/a.js"></script>' * 3,
    ],
)
def test_a_blog_with_few_classes_loses_its_teasers(head):
    assert lines_of(blog(head)) == ["Bridge", *paragraphs()]


@pytest.mark.parametrize("items", [1, 2, 300])
def test_menus_of_any_length_do_not_change_a_blog_s_text(items):
    links = [f'<a href="/{n}"><img src="{n}.png">Topic {n}</a>' for n in range(items)]
    menu = f"<nav><ul>{tagged('li', links)}</ul></nav>"
    html = blog('<meta property="og:type" content="article">').replace("</head>", f"</head>{menu}") + menu
    assert lines_of(html) == ["Bridge", *paragraphs()]


def test_a_blog_page_that_is_all_menu_keeps_its_text():
    links = [f'<a href="/{n}">Topic {n}</a>' for n in range(30)]
    html = f'<meta property="og:type" content="website"><nav><ul>{tagged("li", links)}</ul></nav>'
    assert lines_of(html) == lines_of(html, "off")


@pytest.mark.parametrize(
    ("head", "mark"),
    [
        ("", ""),
        ('<script src="../_static/a.js"></script>' * 9, ""),
        ('<meta property="og:type" content="website">', '<a href="#bridge">¶</a>'),
    ],
)
def test_a_manual_keeps_its_lists_of_links(head, mark):
    assert lines_of(blog(head, mark)) == lines_of(blog(head, mark), "off")


@pytest.mark.parametrize("copies", [1, 60])
@pytest.mark.parametrize(
    "names",
    [
        'id="onetrust-consent-sdk"',
        'id="CybotCookiebotDialog"',
        'id="didomi-host"',
        'class="cky-consent-container"',
        'class="cc-window cc-floating"',
        'id="cookieConsentModal"',
        'class="x1" role="dialog"',
        'role="alertdialog"',
    ],
)
def test_a_cookie_notice_of_any_length_is_left_out(names, copies):
    notice = "<p>Wir verwenden Cookies, um Inhalte anzupassen.</p>" * copies
    assert lines_of(f"<div {names}><h2>Privatsphäre</h2>{notice}<button>OK</button></div><p>Text</p>") == ["Text"]


@pytest.mark.parametrize(
    "html",
    [
        '<div role="dialog"><p>Opening hours</p></div><p>Text</p>',
        '<div id="cookies"><p>Cookies are small files.</p></div><p>Text</p>',
        '<div class="trustees"><p>Our board</p></div><p>Text</p>',
        f'<div class="has-cookie-banner">{tagged("p", paragraphs())}</div><p>Text</p>',
    ],
)
def test_what_only_resembles_a_cookie_notice_is_kept(html):
    assert lines_of(html) == lines_of(html, "off")


@pytest.mark.parametrize(
    "links",
    [
        '<a href="#budget">Skip to content</a>',
        '<div><a href="/page#top">SKIP TO MAIN CONTENT</a> | <a href="#menu">Skip navigation</a></div>',
        '<a href="#head">Jump to navigation</a> <a href="#search">Jump to search</a>',
        '<div>Jump to: <a href="#head">navigation</a>, <a href="#search">search</a></div>',
        '<a class="visually-hidden" href="#a">Aller au contenu</a>',
    ],
)
def test_skip_links_are_left_out(links):
    assert lines_of(f"{links}<h1>Budget</h1><p>Text</p>") == ["Budget", "Text"]
    assert lines_of(f"<h1>Budget</h1>{links}<p>Text</p>") == ["Budget", "Text"]


@pytest.mark.parametrize(
    "opening",
    [
        '<p>If you know this, <a href="#b">skip to part two</a>.</p>',
        '<p><a href="#install">Installation</a></p>',
        '<p><a href="/songs/1">Skip to My Lou</a></p>',
        "<p>Skip to content</p>",
    ],
)
def test_other_opening_links_are_kept(opening):
    assert lines_of(f"{opening}<p>Text</p>") == lines_of(f"{opening}<p>Text</p>", "off")


@pytest.mark.parametrize(("unwanted", "is_trusted"), [("Home", True), ("stage 3", False)])
def test_trafilatura_labels_a_page_only_if_it_gets_the_snippets_right(tmp_path, unwanted, is_trusted):
    (file := tmp_path / "page.html").write_text(f"<html><body>{article()}</body></html>")
    blocks = lines_of(article(), "off")
    labels = snippet_labels(blocks, SnippetPage(file, "host", ["stage 2"], [unwanted]))
    assert labels.content[labels.by_snippets > 0].tolist() == ([0, 1] if is_trusted else [1, 0])
    assert labels.by_trafilatura.any() == is_trusted


def test_snippets_are_counted_over_all_pages(tmp_path):
    page = SnippetPage(tmp_path, "host", ["a", "b"], ["x", "y"])
    assert snippet_scores([(page, "a b x y"), (page, "a")]) == pytest.approx((3 / 5, 3 / 4, 2 / 3))


@pytest.mark.parametrize("mode", MODES)
def test_text_never_comes_from_scripts_or_attributes(mode):
    secret = "The secret plan is long enough to pass for an article. " * 10
    html = (
        f'<meta name="description" content="{secret}"><body><p title="{secret}">Open<img alt="{secret}"></p>'
        f'<script type="application/ld+json">{{"@type": "Article", "articleBody": "{secret}"}}</script>'
    )
    assert lines_of(html, mode) == ["Open"]


@pytest.mark.parametrize("seed", range(40))
def test_any_markup_gives_the_same_visible_lines_in_order_every_time(seed):
    choose = random.Random(seed)
    tags = ["div"] * 6 + ["p", "nav", "main", "footer", "a href=#", "pre", "table", "td", "li", "h1", "span", "dl"]
    html = "".join(
        f'<{choose.choice(tags)} class="{choose.choice(["menu", "post", f"c{n}", f"c{n}"])}">'
        f"{choose.choice(['', ' ', f'word{n} ', '橋 ' * 50, '𝒳 ¶'])}{'</div>' * choose.randrange(3)}"
        for n in range(choose.choice([5, 300]))
    )
    lines, visible = lines_of(html), lines_of(html, "off")
    remaining = iter(visible)
    assert all(line in remaining for line in lines)
    assert bool(lines) == bool(visible)
    assert lines == lines_of(html)


def test_the_deepest_nesting_is_read():
    assert lines_of("<div>" * 5000 + "<nav>Menu</nav>Deep")[-1].endswith("Deep")


@pytest.mark.parametrize("sibling", ["<p>Line</p>", '<a href="/">x</a>', '<div class="menu">Soup</div>'])
def test_many_siblings_take_little_time(sibling):
    started = time.process_time()
    assert lines_of(elaborate(sibling * 100_000))
    assert time.process_time() - started < 5


def test_a_plain_page_imports_neither_numpy_nor_trafilatura():
    script = (
        "import sys, turbohtml; from searchbot.extract.main_text import page_text;"
        "page_text(turbohtml.parse('<p>Text</p>' * 50), 'auto');"
        "sys.exit('numpy' in sys.modules or 'trafilatura' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_training_gives_a_model_that_can_be_saved_and_used(tmp_path, monkeypatch):
    monkeypatch.setattr("benchmarks.extraction_network.STEPS", 100)
    monkeypatch.setattr(Page, "body", lambda page: article().encode())
    pages = [Page(tmp_path, f"host{number}", "article", "\n".join(paragraphs())) for number in range(12)]
    train(examples_of(pages)).save(tmp_path / "model.npz")
    model = Model.load(tmp_path / "model.npz")
    assert page_text(turbohtml.parse(article()), "auto", model).lines[-16:] == paragraphs()
    assert np.size(model.number_weights) == np.size(shipped_model().number_weights)
