"""robots.txt by RFC 9309."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.rules.urls.robots_txt import MAX_ROBOTS_BYTES, RobotsTxt
from tests.support.site import Reply, page

SITE = "https://abc.com"


def allowed(body, *paths):
    robots = RobotsTxt.from_bytes(body if isinstance(body, bytes) else body.replace("|", "\n").encode())
    return [path for path in paths if RobotsTxt(robots.text).allows(SITE + path)]


@pytest.mark.parametrize(
    "text",
    [
        "User-agent: searchbot|Noindex: /x|User-agent: other|Disallow: /a",
        "User-agent: searchbot|Sitemap: /map|Crawl-delay: 1||User-agent: other|Disallow: /a",
        "User-agent: *|Request-rate: 1/5|User-agent: other|Disallow: /a",
        "User-agent: *|Disallow: /b|User-agent: SearchBot/0.2|Disallow: /a",
        "User-agent: *|Disallow: /b|User-agent: searchbot (ours)|Disallow: /a",
        "User-agent: search|Disallow: /b|User-agent: *|Disallow: /a",
        "User-agent: searchbot-news|User-agent: bot|User-agent: *bot|Disallow: /b|User-agent: * all|Disallow: /a",
        "User-agent: searchbot|Disallow: /|User-agent: other|Allow: /a|User-agent: searchbot|Allow: /b",
        "User-agent: searchbot|Disallow:|User-agent: other|Disallow: /b|User-agent: searchbot|Disallow: /a",
        "Disallow: /b|User-agent: *|Disallow: /a#b|# Disallow: /b",
        "  USER AGENT\t:\t*\r\n  dissalow /a  \rAllow-list: /a",
        "User-agent: *|Disallow: /a|# a note\u2028Allow: /a|# another\x0cDisallow: /b",
        b"\xef\xbb\xbfUser-agent: *\nDisallow: /a",
        b"\xef\xbbUser-agent: *\nDisallow: /a",
        "User-agent: *\r\nDisallow: /a".encode("utf-16"),
    ],
)
def test_the_groups_that_name_searchbot_count_or_else_those_for_all(text):
    assert allowed(text, "/a", "/b") == ["/b"]


def test_an_own_group_without_rules_allows_everything():
    assert allowed("User-agent: *|Disallow: /|User-agent: searchbot", "/a") == ["/a"]


@pytest.mark.parametrize(
    ("rules", "yes", "no"),
    [
        (b"Disallow: /", "/robots.txt", "/ /robots.txt.old"),
        (b"Disallow: /a\nAllow: /a\nDisallow: /a/b", "/a /a/c /A/b", "/a/b"),
        (b"Allow: /news\nDisallow: /*.pdf", "/news", "/news.pdf"),
        (b"Disallow: /\nAllow: /$\nAllow: /d/index.html", "/ /d/", "/? /d/x"),
        (b"Disallow: /*?", "/what%3F", "/what? /a?b"),
        (b"Disallow: /a/b", "/a%2Fb", "/%61/b"),
        (b"Disallow: /Special:", "/Special", "/Special:Log /Special%3aLog"),
        (b"Disallow: /go?to=http://x", "/go?to=x", "/go?to=http%3A%2F%2Fx"),
        (b"Disallow: /a%2A\nDisallow: /b$c\nDisallow: /d%24", "/ab /b /d", "/a* /b$c /b%24c /d$"),
        ("Disallow: /köln".encode(), "/k%F6ln", "/k%C3%B6ln /k%c3%b6ln"),
        (b"Disallow: /k\xf6ln\0", "/k%E4ln%00", "/k%F6ln%00"),
    ],
)
def test_the_longest_rule_wins_however_it_is_escaped(rules, yes, no):
    assert allowed(b"User-agent: *\n" + rules, *no.split(), *yes.split()) == yes.split()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("ab/*", max_size=6), st.booleans(), st.text("ab/", max_size=8))
def test_wildcards_match_as_a_regular_expression_does(pattern, is_anchored, path):
    end = "$" * is_anchored
    matches = re.match(pattern.replace("*", ".*") + end, path)

    assert bool(allowed(f"User-agent: *|Disallow: /{pattern}{end}", f"/{path}")) == (not matches)


def test_a_rule_that_the_size_limit_cuts_is_left_out():
    start = b"User-agent: *\nDisallow: /\n#".ljust(MAX_ROBOTS_BYTES - len("\nAllow: /p"))

    assert allowed(start + b"\nAllow: /public\n", "/private") == []


def test_a_delay_is_for_the_agents_above_it_and_sitemaps_are_for_all():
    robots = RobotsTxt("Sitemap: /a\nUser-agent: b\nCrawl-delay: 9\nUser-agent: *\nCrawl-delay: x\nCrawl-delay: .5")

    assert (robots.crawl_delay, robots.sitemaps) == (0.5, ["/a"])


def test_a_crawl_obeys_a_group_that_names_its_version(serve, project):
    robots = Reply(body="User-agent: searchbot/0.2\nHost: abc\nUser-agent: other\nDisallow: /private")
    site = serve({"/robots.txt": robots, "/": page("Home", links=["/private", "/open"]), "/open": page("Open")})

    project.configure(site).crawl()

    assert site.paths() == ["/", "/open"]
