"""What a site's robots.txt allows, by RFC 9309. Scrapy's parser, Protego, departs from it in groups and in escapes."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote, unquote

from searchbot.rules.pages.page_robots import AGENT
from searchbot.rules.patterns.pattern import Line
from searchbot.rules.urls.addresses import origin_of, without_fragment

MAX_ROBOTS_BYTES = 512_000

# Like Google, it forgives a missing colon and common misspellings.
_RECORD = re.compile(
    r"\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>diss?all?ow|diasllow|disallaw)"
    r"|(?P<sitemap>site-?maps?)|(?P<delay>crawl[- ]delay))(?:\s*:|\s)",
    re.IGNORECASE,
)
_PRODUCT_TOKEN = re.compile(r"\*(?!\S)|[a-z_-]*")
_SECONDS = re.compile(r"[0-9]{0,9}\.?[0-9]+")
_BYTE_ORDER_MARK = re.compile(rb"\A\xef(?:\xbb\xbf?)?")
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
# Escaped, these are ordinary characters. The group is what no decoding may touch.
_ESCAPED_IN_PATH = re.compile("(%(?:2[45AF]|3F))", re.IGNORECASE)
_ESCAPED_IN_QUERY = re.compile("(%2[45A])", re.IGNORECASE)


class _Rule(NamedTuple):
    length: int
    allows: bool
    parts: list[str]  # between its wildcards
    is_anchored: bool
    line: Line

    def matches(self, target: str) -> bool:
        first, *others = self.parts
        if not target.startswith(first):
            return False
        position = len(first)
        for part in others:
            if (found := target.find(part, position)) < 0:
                return False
            position = found + len(part)
        return not self.is_anchored or (target.endswith(others[-1]) if others else position == len(target))


@dataclass
class _Group:
    rules: list[_Rule] = field(default_factory=list)
    crawl_delay: float = 0


class RobotsTxt:
    """The rules of one robots.txt that apply to searchbot."""

    def __init__(self, text: str = "") -> None:
        self.text = text
        records = list(_records(text))
        self.sitemaps = [value for key, value, _ in records if key == "sitemap" and value]
        group = _own_group(records)
        self.crawl_delay = group.crawl_delay
        self._rules = sorted(group.rules, reverse=True)  # the longest wins, and Allow wins a tie
        self._prefixes = tuple(rule.parts[0] for rule in self._rules)

    @classmethod
    def from_bytes(cls, body: bytes) -> "RobotsTxt":
        if len(body) > MAX_ROBOTS_BYTES:  # half a rule would match more than the whole
            body = body[: max(body.rfind(end, 0, MAX_ROBOTS_BYTES + 1) for end in (b"\n", b"\r")) + 1]
        if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            body = body.decode("utf-16", errors="ignore").encode()
        text = _BYTE_ORDER_MARK.sub(b"", body).decode(errors="surrogateescape")
        return cls(_NOT_TEXT.sub(lambda byte: quote(byte[0], errors="surrogateescape"), text))

    def allows(self, url: str) -> bool:
        return self.disallowing_line(url) is None

    def disallowing_line(self, url: str) -> Line | None:
        if not self._rules:
            return None
        target = _comparable(without_fragment(url)[len(origin_of(url)) :].replace("*", "%2A") or "/")
        if target == "/robots.txt" or not target.startswith(self._prefixes):
            return None
        return next((None if rule.allows else rule.line for rule in self._rules if rule.matches(target)), None)


def _records(text: str) -> Iterator[tuple[str, str, Line]]:
    for number, line in enumerate(re.split("\r\n?|\n", text), 1):
        if record := _RECORD.match(line):
            value = line[record.end() :].partition("#")[0].strip()
            yield str(record.lastgroup), value, Line("robots.txt", number, line.partition("#")[0].strip()[:200])


def _own_group(records: list[tuple[str, str, Line]]) -> _Group:
    """All groups that name searchbot as one, or else all those for any agent."""
    groups: dict[str, _Group] = {}
    current: dict[str, _Group] = {}
    has_rules = False
    for key, value, line in records:
        if key == "agent":
            if has_rules:  # no other line ends a group's list of agents
                current, has_rules = {}, False
            token = _PRODUCT_TOKEN.match(value.lower())
            if token and token[0] in (AGENT, "*"):
                current[token[0]] = groups.setdefault(token[0], _Group())
        elif key in ("allow", "disallow"):
            has_rules = True
            for group in current.values():
                group.rules += _rules(value, line, allows=key == "allow")
        elif key == "delay" and _SECONDS.fullmatch(value):
            for group in current.values():
                group.crawl_delay = group.crawl_delay or float(value)
    return groups.get(AGENT) or groups.get("*") or _Group()


def _rules(pattern: str, line: Line, *, allows: bool) -> Iterator[_Rule]:
    if pattern:
        parts = _comparable(pattern.removesuffix("$")).split("*")
        yield _Rule(len(quote(pattern, safe=punctuation)), allows, parts, pattern.endswith("$"), line)
    if allows and pattern.endswith(("/index.html", "/index.htm")):  # as Google reads it
        yield from _rules(f"{pattern.rpartition('/')[0]}/$", line, allows=True)


def _comparable(text: str) -> str:
    """One spelling for a path and query, however they were escaped."""
    path, mark, query = text.replace("$", "%24").partition("?")
    return _unescaped(path, _ESCAPED_IN_PATH) + mark + _unescaped(query, _ESCAPED_IN_QUERY)


def _unescaped(text: str, kept: re.Pattern[str]) -> str:
    if "%" not in text:
        return text
    pieces = enumerate(kept.split(text))
    return "".join(piece.upper() if n % 2 else unquote(piece, errors="surrogateescape") for n, piece in pieces)
