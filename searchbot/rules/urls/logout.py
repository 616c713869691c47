"""Addresses that act instead of showing a page: they end a login, open a form, or change something."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

LOGOUT_WORD = re.compile(r"log[-_]?(?:out|off)|sign[-_]?(?:out|off)", re.IGNORECASE)
# What frameworks call their token against cross-site request forgery.
CSRF_NAME = re.compile(
    r"[cx]srf|(?:^|[-_]|wp)nonce$|sesskey|sectok|formhash"
    r"|(?:authenticity|request|verification|form|security|atl|^_)[-_]?token",
    re.IGNORECASE,
)

# The whole of a name, so that /help/how-to-log-out stays a page.
_LOGOUT = re.compile(
    rf"(?P<command>\w+[:.](?=user)|(?:users?|auth|account|session|login)\.)?(?P<verb>do|user)?[-_]?"
    rf"(?:{LOGOUT_WORD.pattern})(?P<script>\.(?:php|aspx?|ashx|jspa?|do|action|cgi|cfm|pl))?(?:\.html?)?",
    re.IGNORECASE,
)
_DOCUMENT_FOLDER = re.compile(
    r"wiki|docs?|documentation|help|faq|kb|manuals?|guides?|glossary|reference|articles?|blog|tags?|topics?|display",
    re.IGNORECASE,
)
_SUBJECT_PARAMETERS = {"title", "id", "search", "query", "tag", "topic", "article", "term"}
_ACTION_PARAMETERS = {"action", "act", "do", "cmd", "op", "task", "mode"}
_CHANGE = re.compile(
    r"(?:un)?(?:watch|subscribe|follow|delete|lock|like|vote|publish)|remove|trash|purge|revert|rollback|approve"
    r"|mark[-_]?(?:as[-_]?)?(?:read|unread|patrolled)",
    re.IGNORECASE,
)
_READING = re.compile(r"download|view|show|read|get|export|print|search|list", re.IGNORECASE)
_TOKEN = re.compile(r"(?=.*[0-9])\S{8,}")

# These are actions on any site. The wider rules above would cost a public manual its page about the command logout.
_ACTION_IN_QUERY = re.compile(
    rf"[?&](?:(?:action|act|do|op)=(?:{_CHANGE.pattern}|{LOGOUT_WORD.pattern}|edit|log[-_]?in|register)(?:&|$)"
    r"|(?:action=)?(?:add[-_]?to|remove[-_]?from)[-_]?(?:cart|basket|wishlist|compare)(?:[=&]|$)"
    r"|title=Special(?::|%3A)(?:UserLog(?:in|out)|CreateAccount)(?:&|$))"
    r"|/(?:delete|remove|unsubscribe|add[-_]?to[-_]?(?:cart|basket))(?:\.php|\.aspx?|/)?\?(?:\w+_)?id="
    r"|/(?:cart|basket)(?:\.php|\.aspx?|/)?\?(?:action=)?(?:add|remove)(?:[=&]|$)",
    re.IGNORECASE,
)
_ACTION_PATH = re.compile(
    r"https?://[^/]+/(?:[a-z]{2}(?:-[A-Za-z]{2})?/(?!(?:log|sign)))?"  # a language; /kb/logout is a page
    r"(?:(?:users?|accounts?|members?|customer|checkout|shop|index\.php)/)*"
    rf"(?:(?:Special:User)?(?:{LOGOUT_WORD.pattern})(?:\.php|\.aspx?)?/?"
    r"|(?:Identity/)?Account/(?:Log|Sign)(?:[Oo]ut|[Oo]ff)/?|delete/\d+/?"
    r"|(?:(?:cart|basket|wishlist)/(?:add|remove|delete)|add[-_]?to[-_]?(?:cart|basket))(?:/\d+)?/?)(?:\?|$)",
)


def is_plain_action(url: str) -> bool:
    """Whether the address is no page even for a visitor who has not logged in."""
    return bool(_ACTION_PATH.match(url) or ("?" in url and _ACTION_IN_QUERY.search(url)))


def is_logout(url: str) -> bool:
    """By its form. A document that is called Logout, such as /wiki/Logout or ?title=Logout, is none."""
    if not LOGOUT_WORD.search(url):
        return False
    address = urlsplit(url)
    if address.fragment and is_logout(f"https://app{address.fragment.removeprefix('!')}"):  # an app's route
        return True
    if _has_logout(re.split("[/;]", unquote(address.path))):
        return True
    for name, value in parse_qsl(address.query, keep_blank_values=True):
        # A value that is an address of its own only says where to go next.
        steps = (
            [] if value.startswith(("/", "http:", "https:")) and name not in ("q", "r", "route") else value.split("/")
        )
        if _has_logout(name.split("/")) or _has_logout(steps, is_subject=name.lower() in _SUBJECT_PARAMETERS):
            return True
    return False


def changes_state(url: str) -> bool:
    """Whether the query names an action that changes something, or carries a CSRF token, as only such links need."""
    if "?" not in url:
        return False
    parameters = [(name.lower(), value) for name, value in parse_qsl(url.partition("?")[2])]
    actions = [value for name, value in parameters if name in _ACTION_PARAMETERS]
    if any(map(_CHANGE.fullmatch, actions)):
        return True
    if any(map(_READING.match, actions)):
        return False
    # Without an action, a plain token is more likely to sign a download.
    return any(
        (CSRF_NAME.search(name) or (actions and name == "token")) and _TOKEN.fullmatch(value)
        for name, value in parameters
    )


def _has_logout(steps: list[str], *, is_subject: bool = False) -> bool:
    for position, step in enumerate(steps):
        if found := _LOGOUT.fullmatch(step):
            is_program = found["command"] or found["verb"] or found["script"]
            if is_program or not (is_subject or _is_title(step, [folder for folder in steps[:position] if folder])):
                return True
    return False


def _is_title(name: str, folders: list[str]) -> bool:
    """A program spells its routes one way, as in /account/logout or /Account/Logout. A title brings its own capital."""
    if any(map(_DOCUMENT_FOLDER.fullmatch, folders)):
        return True
    return name == name.capitalize() and bool(folders) and all(folder == folder.lower() for folder in folders)
