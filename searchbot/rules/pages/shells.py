"""Whether a page's HTML is an empty shell that scripts fill. Every page is asked, so it is scanned, not parsed."""

import re
from collections.abc import Iterator

LITTLE_TEXT = 200  # bytes
MAX_SCANNED = 5_000_000
MAX_SNIPPET = 2000  # a longer script that names a tracker may do much else

_WORDLESS = b"script|style|noscript|template|title|svg"
_FURNITURE = b"nav|header|footer|aside"
_TAG_END = rb"""(?:[^>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+>?"""


def _text_run(skipped: bytes) -> re.Pattern[bytes]:
    """Any markup, and the text after it. Each branch also ends with the page, which keeps the time linear."""
    elements = [rb"<%s(?=[\s>])(?:[^<]++|<(?!/%s))*+" % (name, name) for name in skipped.split(b"|")]
    markup = [rb"\s++", rb"<!--(?:[^-]++|-(?!->))*+(?:-->)?", *elements, rb"<[a-z/!?]" + _TAG_END]
    return re.compile(rb"(?>(?:%s)*)(<?[^<]*)" % b"|".join(markup), re.IGNORECASE)


_ANY_TEXT = _text_run(_WORDLESS)
_MAIN_TEXT = _text_run(_WORDLESS + b"|" + _FURNITURE)
_SCRIPT = re.compile(rb"<script(?=[\s>])(%s)((?:[^<]++|<(?!/script))*+)" % _TAG_END, re.IGNORECASE)
_DATA_TYPE = re.compile(rb"""\stype\s*=\s*+["']?+(?!["'>]|module|\w+/(?:x-)?(?:java|ecma)script)""", re.IGNORECASE)
_TRACKER = re.compile(
    rb"analytics|googletagmanager|gtag\(|_gaq|_paq|matomo|piwik|plausible|umami|goatcounter|usefathom|hotjar"
    rb"|clarity\.ms|cloudflareinsights|fbevents|statcounter|mc\.yandex|hm\.baidu|adsbygoogle",
    re.IGNORECASE,
)
_WRITES_PAGE = re.compile(
    rb"\.(?:inner(?:HTML|Text)|textContent)\s*\+?=|insertAdjacentHTML|\bfetch\(|\$\.(?:ajax|get)|attachShadow"
    rb"|document\.write(?!(?:ln)?\(\s*+.(?:<|\\x3[cC])(?:scr|link))"  # not one that only loads a file
    rb"|\blocation(?:\.href)?\s*=[^=]|\blocation\.(?:replace|assign)\("
)
_EMPTY_MOUNT = re.compile(
    rb"""<(?:(?:main|[a-z-]{1,30}-(?:root|app|view|outlet|page))\b|(?:div|section)\s[^<>]{0,200}?(?<![\w-])"""
    rb"""(?:(?:ng|ui)-view|id=["']?(?:[\w-]{0,20}[-_])?(?:root|app|next|nuxt|gatsby|main|content|view)["'\s>]))"""
    rb"""[^<]{0,200}?(?<=>)\s*+</""",
    re.IGNORECASE,
)
_ROUTE_LINK = re.compile(rb"""#(?:(?<=href=["']#)|(?<=href=#))!?/\w""")  # a search for "#" is the fastest
_MAIN_START = re.compile(rb"<(main|article)(?=[\s>])([^<>]*+)>", re.IGNORECASE)
_INNERMOST_ELEMENT = re.compile(rb"<([a-z][\w-]*+)([^<>]*+)>([^<]*+)</\1>", re.IGNORECASE)
_ID_OR_CLASS = re.compile(rb"""\s(id|class)\s*+=\s*+("[^"]*+|'[^']*+|\S*+)""", re.IGNORECASE)
_NAME = re.compile(rb"[\w-]+")
_PLACEHOLDER = re.compile(
    rb"\W*(?:loading|please wait|redirecting)\W*|.{0,30}(?:\.\.\.|\xe2\x80\xa6|&hellip;)|.*\{\{.*\}\}.*"
    rb"|.*(?:enable|requires?|without|turn on) javascript.*"
    rb"|.*javascript (?:is |must be )?(?:required|(?:en|dis)abled).*",
    re.IGNORECASE,
)


def is_shell(html: bytes) -> bool:
    if len(html) > MAX_SCANNED:
        return False
    text = main_text(html, LITTLE_TEXT)
    if (len(text) >= LITTLE_TEXT and not _ROUTE_LINK.search(html)) or not (scripts := list(_working_scripts(html))):
        return False
    if is_blank(text) or _EMPTY_MOUNT.search(html):
        return True
    writers = list(filter(_WRITES_PAGE.search, scripts))
    if len(text) >= LITTLE_TEXT:  # it links to routes, and this looks for their router
        return any(b"location.hash" in script for script in writers)
    return bool(writers) and not _is_finished(html, writers)


def _is_finished(html: bytes, writers: list[bytes]) -> bool:
    """Whether the page's main element has text that these scripts leave alone. Themes put scripts on every page."""
    if not (start := _MAIN_START.search(html)):
        return False
    main = re.split(rb"(?i)</%s>" % start[1], html[start.end() :], maxsplit=1)[0]
    if is_blank(main_text(main, LITTLE_TEXT)) or any(map(_WRITES_PAGE.search, _working_scripts(main))):
        return False
    places = {start[1], *_names(start[2], b"id")}
    for tag, attributes, text in _INNERMOST_ELEMENT.findall(main):
        if is_blank(text.strip()):
            places.update(_names(attributes, b"id", b"class"), {tag} & {b"ul", b"ol", b"table", b"tbody", b"section"})
    return all(places.isdisjoint(_NAME.findall(script)) for script in writers)


def _names(attributes: bytes, *wanted: bytes) -> list[bytes]:
    values = (value for attribute, value in _ID_OR_CLASS.findall(attributes) if attribute.lower() in wanted)
    return _NAME.findall(b" ".join(values))


def main_text(html: bytes, enough: int) -> bytes:
    """The text outside menus, headers and footers. It stops once it has enough."""
    return _text(_MAIN_TEXT, html, enough)


def has_text(html: bytes) -> bool:
    return not is_blank(_text(_ANY_TEXT, html, LITTLE_TEXT))


def is_blank(text: bytes) -> bool:
    """Nothing, or only words such as "Loading…" that stand in for the content."""
    return not text or (len(text) < LITTLE_TEXT and bool(_PLACEHOLDER.fullmatch(text)))


def is_tracker(url: str) -> bool:
    return bool(_TRACKER.search(url.encode()))


def _text(runs: re.Pattern[bytes], html: bytes, enough: int) -> bytes:
    text = bytearray()
    for run in runs.finditer(html, 3 if html.startswith(b"\xef\xbb\xbf") else 0, MAX_SCANNED):
        if words := run[1].replace(b"&nbsp;", b" ").split():
            text += b" " + b" ".join(words)
            if len(text) > enough:
                break
    return bytes(text[1:])


def _working_scripts(html: bytes) -> Iterator[bytes]:
    """The inline code of each script, unless it is data, counts visitors or writes the year into a footer."""
    for script in _SCRIPT.finditer(html):
        attributes, code = script.groups()
        is_snippet = len(code) < MAX_SNIPPET and (_TRACKER.search(script[0]) or b"Date().getFullYear" in code)
        if not (is_snippet or _DATA_TYPE.search(attributes)):
            yield code
