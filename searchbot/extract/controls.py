"""Links that are really buttons: following one would change something, in the name of whoever is logged in."""

import re
from urllib.parse import unquote

from turbohtml import Document, Element

from searchbot.rules.urls.logout import CSRF_NAME, LOGOUT_WORD

MAX_TOKENS = 20

_CHANGING_METHODS = ("post", "put", "patch", "delete")
# Ids and classes are English in every language.
_LOGOUT_MARK = ":is([id$=logout i], [class~=logout i])"
_MARKED = f"a:is([data-method], [data-turbo-method], {_LOGOUT_MARK}, li{_LOGOUT_MARK} > *)"
_TOKEN = re.compile(r"(?=.*[0-9])\S{10,}")


def disarm_controls(document: Document) -> None:
    """Takes the address from each such link. Another link to the same address still counts."""
    controls = [link for link in document.select(_MARKED) if _is_control(link)]
    if tokens := _csrf_tokens(document):
        addresses = ((link, unquote(link.attr("href") or "")) for link in document.select("a[href]"))
        controls += [link for link, address in addresses if any(token in address for token in tokens)]
    for link in controls:
        link.attrs["href"] = ""


def _is_control(link: Element) -> bool:
    if method := link.attr("data-method") or link.attr("data-turbo-method"):
        return method.lower() in _CHANGING_METHODS
    # A menu may mark its entry for an article "Logout" in the same way. The rules for addresses tell those apart.
    return not LOGOUT_WORD.search(link.attr("href") or "")


def _csrf_tokens(document: Document) -> list[str]:
    """Those that the page holds for its forms and scripts."""
    fields = document.select("meta[name*=srf i]") + document.select("input[type=hidden i][name]")
    values = (f.attr("value") or f.attr("content") or "" for f in fields if CSRF_NAME.search(f.attr("name") or ""))
    return list(dict.fromkeys(filter(_TOKEN.fullmatch, values)))[:MAX_TOKENS]
