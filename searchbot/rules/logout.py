"""Addresses that end a login."""

import re

# A whole part of the path or query, so that /help/how-to-log-out stays a page.
_LOGOUT = re.compile(
    r"[/?&=](?:do|user)?[-_]?(?:log[-_]?(?:out|off)|sign[-_]?out)(?:\.(?:php|aspx?|jsp|do|action|cgi|html?))?(?:[/?&=;]|$)",
    re.IGNORECASE,
)


def is_logout(url: str) -> bool:
    return bool(_LOGOUT.search(url, len("https://")))
