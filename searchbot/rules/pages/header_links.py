"""Headers such as Link and Refresh, which say for any file what <link>, <meta>, <a> and <html> say in HTML."""

import re
from collections.abc import Iterator
from html import escape
from unicodedata import normalize
from urllib.parse import unquote_to_bytes

_LINK = re.compile(r'<([^<>]*+)>((?:[^",<]++|"(?:[^"\\]|\\.)*+")*+)')
_PARAMETER = re.compile(r';\s*+([^\s=;]++)\s*+(?:=\s*+(?:"((?:[^"\\]|\\.)*+)"|([^;]*+)))?')
_REFRESH = re.compile(r"""\s*+([0-9.]++)(?=[\s;,])\s*+[;,]?+\s*+(?:url\s*+=\s*+)?+(?:'([^']*)|"([^"]*)|(.*))""", re.I)


def links_as_html(link: str, refresh: str) -> str:
    """Only what extraction reads, so that a header about scripts or fonts changes no page."""
    tags = [f'<link rel="canonical" href="{escape(target)}">' for target in _canonical_targets(link)][:1]
    if refresh_target(refresh):
        tags.append(f'<meta http-equiv="refresh" content="{escape(refresh)}">')
    return "".join(tags)


def download_as_html(disposition: bytes) -> str:
    """By RFC 6266. Servers also send a plain filename in UTF-8 or with percent escapes, and browsers accept both."""
    found = _PARAMETER.findall(";" + disposition.decode("latin-1"))
    parameters = {key.lower(): re.sub(r'\\(["\\])', r"\1", quoted) or bare.strip() for key, quoted, bare in found}
    written = parameters.get("filename*", "").split("'", 2)[-1] or parameters.get("filename", "")
    encoded = unquote_to_bytes(written.encode("latin-1"))
    try:
        name = encoded.decode()
    except UnicodeDecodeError:
        name = encoded.decode("cp1252", "replace")
    name = "".join(filter(str.isprintable, normalize("NFC", re.split(r"[/\\]", name)[-1])))
    return f'<a download="{escape(name)}"></a>' if name else ""


def language_as_html(content_language: str) -> str:
    """A list of languages says who the readers are, and not what the text is in."""
    return "" if "," in content_language else f'<html lang="{escape(content_language)}">'


def refresh_target(refresh: str) -> str:
    """Empty if the page only reloads itself."""
    found = _REFRESH.match(refresh)
    return (found[2] or found[3] or found[4] or "").strip() if found else ""


def _canonical_targets(header: str) -> Iterator[str]:
    """By RFC 8288: the first rel counts, and a link with an anchor speaks of another resource."""
    for target, written in _LINK.findall(header) if "canonical" in header.lower() else ():
        parameters = {name.lower(): quoted or bare for name, quoted, bare in reversed(_PARAMETER.findall(written))}
        if "canonical" in parameters.get("rel", "").lower().replace("'", "").split() and not parameters.get("anchor"):
            yield target
