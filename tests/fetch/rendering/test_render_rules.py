"""The decisions that need no browser."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.errors import ProfileError
from searchbot.fetch.rendering.setup import named_executable
from searchbot.profile.loader import load_profile
from searchbot.rules.pages.rendering import RENDERED_TYPE, Troubles, is_html, may_stand_unrendered
from searchbot.rules.pages.shells import is_shell, main_text

BUNDLE = '<script type="module" src="/app.js"></script>'
ARTICLE = "A sentence of an article. " * 20
SHELLS = [
    f'<div id="root"></div>{BUNDLE}',
    f"\ufeff<title>{ARTICLE}</title><noscript>{ARTICLE}</noscript><!-- {ARTICLE} -->{BUNDLE}",
    f"<NAV>{ARTICLE}</NAV><app-root>Wird geladen…</app-root><footer>{ARTICLE}</footer>{BUNDLE}",
    f'<div class="[&>p]:wide {ARTICLE}">Loading</div>{BUNDLE}',
    f"<p>Please enable JavaScript to continue.</p>{BUNDLE}",
    f"<h1>{{{{ title }}}}</h1>{BUNDLE}",
    f"<h1>Shop</h1><div id=__next> </div>{BUNDLE}",
    "<h1>Quotes</h1><script>document.write(quotes)</script>",
    '<script type="text/javascript">location.href = "/new"</script>',
    f"<p>{ARTICLE}</p><a href=#/help>Help</a><script>box.innerHTML = views[location.hash]</script>",
    f"<h1>Shop</h1><shop-app></shop-app>{BUNDLE}",
    f'<p>{ARTICLE}</p><a href="#!/help">Help</a><div ng-view></div>{BUNDLE}',
    "<main><h1>Jobs</h1><div class='a jobs'></div></main><script>$('.jobs')[0].innerHTML = jobs</script>",
    "<main><h1>Jobs</h1><p id=x>Loading…</p></main><script>fetch('/jobs').then(r => x.append(r))</script>",
    "<main><h1>Jobs</h1><script>document.write(jobs)</script></main>",
]
STATIC = [
    '<div id="root"></div>',
    f'<div id="root"></div><p>{ARTICLE}</p>{BUNDLE}',
    f"<p>Call us.</p>{BUNDLE}",
    f'<div id="root"><p>Made on the server.</p></div>{BUNDLE}',
    '<main><img src=a.png></main><script src="https://www.googletagmanager.com/gtag/js"></script>',
    "<img src=a.png><script>gtag('config', 'G-1')</script>",
    '<script type="application/ld+json">{"name": "fetch(x)"}</script>',
    "<p>Call us.</p><footer><script>document.write(new Date().getFullYear())</script></footer>",
    "<p>Call us.</p><script>window.Map || document.write( '<script src=map.js></scr' + 'ipt>')</script>",
    "<main><p>Call us.</p><div class=reply></div></main><script>menu.onchange = () => location.href = '/'</script>",
    "<article><p>Call us.</p></article><p id=cart></p><script>fetch('/n').then(n => cart.innerHTML = n)</script>",
    f'<p>{ARTICLE}</p><a href="#/cart">Cart</a>{BUNDLE}<script>fetch("/cart")</script>',
]
MARKUP = ["<div>", "</p>", "<a href='x>y'>", BUNDLE, "<!-- <p>x -->", "<style>p>a{}</style>", "<nav>x</nav>", "\n"]


@pytest.mark.parametrize("html", SHELLS + STATIC, ids=range(len(SHELLS + STATIC)))
def test_only_pages_that_scripts_have_to_fill_are_shells(html):
    assert is_shell(html.encode()) == (html in SHELLS)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*MARKUP, " word ", " été "])))
def test_markup_neither_adds_nor_hides_words(parts):
    html = "".join(parts)

    assert main_text(html.encode(), 10_000).decode() == " ".join(part.strip() for part in parts if part not in MARKUP)
    assert not is_shell((html + ARTICLE).encode())


@pytest.mark.parametrize(
    "piece",
    [
        "<",
        "<a ",
        '<a b="',
        "<!--",
        "<script>",
        "<script ",
        "<nav>",
        "<div ",
        "<main ",
        " ",
        "<main><a>",
        "<main><p id=",
    ],
)
def test_broken_markup_takes_no_quadratic_time(piece):
    started = time.process_time()
    is_shell(f"<script>fetch(x)</script>Hi{piece * 50_000}".encode())

    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    ("trouble", "text", "before", "is_refused"),
    [
        ("broken", "Error.", None, True),
        ("broken", ARTICLE, None, False),
        ("broken", ARTICLE, ARTICLE * 2, True),
        ("broken", ARTICLE * 2, ARTICLE, False),
        ("broken", "Short.", "Short.", False),
        ("denied", "For guests.", None, False),
        ("denied", "Please log in.", "Secret.", True),
        ("unfinished", "Loading…", None, True),
        ("unfinished", "Newer.", "Older.", False),
        ("unfinished", "Heading", ARTICLE, True),
        ("outside", "", None, True),
        ("outside", "Shortened.", ARTICLE, False),
        (None, "", ARTICLE, True),
        (None, "", None, False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_failed_request_counts_only_if_the_text_suffered(trouble, text, before, is_refused):
    troubles = Troubles(**({trouble: "cause"} if trouble else {}))

    assert bool(troubles.against_page(text.encode(), before and before.encode())) == is_refused


def test_an_unrendered_shell_does_not_replace_the_static_page_it_once_was():
    assert may_stand_unrendered(b"<nav>Menu</nav>", None)
    assert may_stand_unrendered(b"Newer.", b"Older.")
    assert not may_stand_unrendered(b"Loading...", None)
    assert not may_stand_unrendered(b"<nav>Menu</nav>", b"Older.")
    assert not may_stand_unrendered(b"Shop", ARTICLE.encode())


def test_only_html_goes_to_the_browser():
    assert is_html("Text/HTML; charset=utf-8", b"Words")
    assert is_html("", b" <html>")
    assert not any(is_html(*file) for file in [("text/html", b"%PDF-1.4"), ("text/plain", b"<p>"), ("", b"Words")])


def load(project, text):
    (project.profile / "profile.yml").write_text(f"start_urls: [https://abc.test/]\n{text}")
    return load_profile(str(project.profile))


@pytest.mark.parametrize(
    ("text", "html", "renders", "explanation"),
    [
        ("", SHELLS[0], True, "only if its HTML is an empty shell, by the default (render: auto)"),
        ("render: Always", ARTICLE, True, "yes, if it is HTML, by profile.yml:2 (render: Always)"),
        ("render: never", SHELLS[0], False, "no, by profile.yml:2 (render: never)"),
        ("render:\n- /shop/\n- /app/\\d", ARTICLE, True, "yes, if it is HTML, by profile.yml:4 (/app/\\d)"),
        ("render: [/shop/]", SHELLS[0], False, "no, it matches no pattern of profile.yml:2 (render: [/shop/])"),
    ],
    ids=["auto", "always", "never", "match", "no match"],
)
def test_each_choice_names_its_line(project, text, html, renders, explanation):
    profile, url = load(project, text), "https://abc.test/app/1"
    rules = profile.options.render_rules(profile.file)

    assert rules.renders(url, html.encode()) == renders
    assert rules.explain(url) == explanation
    assert rules.explain(url, RENDERED_TYPE) == f"{explanation}; the stored page was rendered"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("render: alwyas", ":2: render: write auto, always, never"),
        ("render:\n- /app/\n- (open", ":4: render: "),
        ("browser:\n  wait_for: 'div['", ":3: browser.wait_for: .*Write a selector"),
        ("browser:\n  pages: 0", ":3: browser.pages: "),
        ("browser:\n  executable: missing/chromium", ":3: browser.executable: missing/chromium is no program"),
    ],
)
def test_mistakes_are_refused_with_their_line(project, text, message):
    with pytest.raises(ProfileError, match=f"profile.yml{message}"):
        named_executable(load(project, text))
