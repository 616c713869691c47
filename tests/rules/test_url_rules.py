"""URLs, sites, traps and the order of lines."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.rules.pages.field_rules import parse_match
from searchbot.rules.pages.page_robots import page_wishes
from searchbot.rules.patterns.java_regex import compile_java
from searchbot.rules.patterns.literal_heads import exclude_each_other, matches_whatever_follows, shadows
from searchbot.rules.patterns.pattern import Line, Pattern, RuleError
from searchbot.rules.patterns.pattern_index import IndexedRules
from searchbot.rules.urls.addresses import file_path, file_url, normalize
from searchbot.rules.urls.routing import Route, index_name_fault, route
from searchbot.rules.urls.scope import Scope, parse_host
from searchbot.rules.urls.shown_url import rebase
from searchbot.rules.urls.traps import find_trap
from searchbot.rules.urls.url_filter import UrlFilter, parse_filter_rule

seeded = settings(derandomize=True, max_examples=300, deadline=None)


def pattern(source):
    return Pattern.java(source, Line("file", 1, source))


def joined(*parts, size=8):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=size).map("".join)


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("../x y#top", "https://abc.com/x%20y"),
        ("HTTP://User:pw@ABC.com:80", "http://abc.com/"),
        ("?b=1&utm_source=x&a=2&FBCLID=3", "https://abc.com/a/b?b=1&a=2"),
        ("/p;jsessionid=1F?sid=12", "https://abc.com/p?sid=12"),
        ("/p?sid=0123456789abcdef0123456789abcdef", "https://abc.com/p"),
        ("/@me?mail=a@b", "https://abc.com/@me?mail=a@b"),
        ("//bücher.example/", "https://xn--bcher-kva.example/"),
        ("file:///etc/hostname", None),
        ("http://[", None),
    ],
)
def test_an_address_has_one_spelling(reference, expected):
    assert normalize(reference, "https://abc.com/a/b") == expected


@seeded
@given(joined(*"/?&=#;.%@:é a", "..", "utm_x", ";jsessionid=1", "http://", "[::1]", size=12))
def test_normalizing_twice_changes_nothing_and_the_default_index_is_a_valid_name(reference):
    url = normalize(reference, "https://abc.com/a/b") or "https://abc.com/"

    assert normalize(url) == url
    assert index_name_fault(route(IndexedRules([]), url)[0]) is None


@pytest.mark.parametrize(
    ("host", "inside", "outside"),
    [
        ("www.abc.com", ["http://abc.com/", "https://www.abc.com/"], ["http://abc.com:81/", "http://x.abc.com/"]),
        ("https://ABC.com:8443/", ["http://www.abc.com:8443/"], ["https://abc.com/"]),
        ("*.abc.com", ["http://a.b.abc.com/", "http://abc.com/"], ["http://evilabc.com/", "http://a.abc.com:81/"]),
    ],
)
def test_a_site_is_a_host_and_a_port(host, inside, outside):
    assert [url for url in inside + outside if url in Scope([parse_host(host)])] == inside


def test_the_default_index_is_the_host_with_underscores_and_no_port():
    assert route(IndexedRules([]), "http://www.abc.com:8080/x") == ("www_abc_com", None)


@pytest.mark.parametrize("path", ["/2011/11/11/11/11/x", "/api/api/api/x", "/x?tag=1&tag=2&tag=3", "/x?q=100%2525"])
def test_honest_repeats_are_no_trap(path):
    assert find_trap(f"http://h{path}") is None


@seeded
@given(
    st.lists(st.tuples(st.sampled_from("+-"), st.sampled_from("abcd")), unique_by=lambda rule: rule[1]), joined(*"abcd")
)
def test_both_filter_modes_mean_what_the_manual_says(lines, path):
    rules = [parse_filter_rule(Line("file", 1, sign + letter)) for sign, letter in lines]
    url = f"http://h/{path}"

    assert (UrlFilter(rules, "all").rejection(url) is None) == all(
        (letter in path) == (sign == "+") for sign, letter in lines
    )
    first = next((sign for sign, letter in lines if letter in path), "-" if lines else "+")
    assert (UrlFilter(rules, "first-match").rejection(url) is None) == (first == "+")


ANCHORED = joined("a", "b", ".", "a?", "b*", "(a|b)", "$", "(?!a)", "|", size=4).map("^{}".format)


@seeded
@given(ANCHORED, ANCHORED, st.text("ab", max_size=3), st.text("ab", max_size=3))
def test_what_is_concluded_about_patterns_holds_for_every_text(first, second, start, rest):
    first, second, text = pattern(first), pattern(second), start + rest

    assert not (exclude_each_other(first, second) and first.search(text) and second.search(text))
    assert not matches_whatever_follows(first, start) or first.search(text)


@pytest.mark.parametrize(
    ("earlier", "later", "shadowed"),
    [
        ("/news/", "/news/worldnews/", True),
        ("^http://www.abc.com/news/", "^http://www.abc.com/news/world/.*", True),
        (".*/news/.*", ".*/news/world/.*", True),
        (".", "(a|b)", True),
        ("/news/world/", "/news/", False),
        ("/news/$", "/news/world/", False),
        ("^http://abc.com/", "^https?://abc.com/a", False),
        ("/a", "(/a|b)", False),
    ],
)
def test_a_line_is_shadowed_only_if_an_earlier_one_takes_all_its_urls(earlier, later, shadowed):
    assert shadows(pattern(earlier), pattern(later)) == shadowed


@pytest.mark.parametrize(
    ("meta", "header", "expected"),
    [
        ("NONE", "", (True, True)),
        ("noindex, spyignore", "nofollow", (False, False)),
        ("all", "", (False, False)),
        ("index,nofollow", "", (False, True)),
        ("max-image-preview: none", "max-image-preview:none", (False, False)),
        ("", "googlebot: noindex, nofollow", (False, False)),
        ("", "otherbot: nofollow\nSearchbot: noindex", (True, False)),
        ("", "unavailable_after: 25 Jun 2010 15:00:00 PST, noindex", (True, False)),
    ],
)
def test_what_a_page_asks_is_read_from_tag_and_header(meta, header, expected):
    assert page_wishes({"robots": [meta]}, header) == expected


PIECES = [
    "abcd",
    "ab",
    "cd",
    "ABCD",
    ".",
    "?",
    "*",
    "+",
    "{0,2}",
    "|",
    "(",
    ")",
    "(?i)",
    "(?!",
    "[ab]",
    "[)|]",
    "\\.",
    "\\d",
    "$",
]


@seeded
@given(
    st.lists(joined(*PIECES, size=5), min_size=30, max_size=40),
    joined("abcd", "ab", "cd", "ABCD", "abc", ".", "1", ")"),
)
def test_indexing_a_long_file_never_hides_a_line_that_matches(sources, url):
    routes = []
    for source in sources:
        with suppress(RuleError):
            routes.append(Route(pattern(source), "x"))

    assert [r for r in IndexedRules(routes).candidates(url) if r.pattern.search(url)] == [
        r for r in routes if r.pattern.search(url)
    ]


def test_few_lines_of_a_long_file_are_tried():
    routes = IndexedRules(Route(pattern(rf"^https?://h/section{n}/.*\.html$"), str(n)) for n in range(2000))

    assert len(routes.candidates("http://h/section1234/a.html")) < 20
    assert route(routes, "http://h/section1234/a.html")[0] == "1234"


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("https://ok/new", "https://ok/new/dir/a.html?x=1"),
        ("https://ok/new/,+,frame", "https://ok/new/dir/a.html?x=1"),
        ("https://ok/new/, -", "https://ok/new/a.html?x=1"),
        (",b.pdf", "https://ok/b.pdf"),
        ("https://elsewhere/", None),
        ("javascript:x", None),
        (",//elsewhere/x", "https://ok///elsewhere/x"),
    ],
)
def test_a_rebased_link_stays_on_allowed_hosts(tag, expected):
    assert (
        rebase(tag, "https://ok/dir/a.html?x=1", "https://ok/", lambda link: link.startswith("https://ok/")) == expected
    )


@pytest.mark.parametrize(
    ("match", "text", "expected"),
    [
        ("Draft copy", "a COPY of the draft", True),
        ("draft copy", "drafts copy", False),
        ('"not found" 404', "404: Not\n found", True),
        ("“not found”", "found not", False),
        ("下書き", "これは下書きです", True),
        ("//$/", "http://h/a/", True),
        ("/Draft/", "draft", False),
    ],
)
def test_match_is_whole_words_and_phrases_or_a_pattern(match, text, expected):
    assert all(part.search(text) for part in parse_match(match, Line("file", 1, ""))) == expected


@seeded
@given(st.text(min_size=1).filter(lambda name: not {"/", "\0"} & set(name) and name not in (".", "..")))
def test_any_file_name_survives_as_a_url(name):
    url = file_url(Path("/docs") / name)

    assert file_path(url) == Path("/docs") / name
    assert normalize(url, "file:///docs/") == url


@settings(seeded, max_examples=1500)
@given(joined(*"a.*+?|()^$-", "(?:", "\\d", "\\.", "[^/]", "[a-z&]", "[&&]", "[_.0-9-]", "(?i)", "{4}", "\\-", size=7))
def test_a_pattern_that_is_compiled_late_is_valid_and_has_the_groups_it_claimed(source):
    with suppress(RuleError):
        late = pattern(source)
        assert late.groups == compile_java(source).groups
