"""The languages that a visitor reads."""

import re

from aiohttp import web

from searchbot.web.problems import ProblemError

MAX_LANGUAGES = 8

_TAG = r"[a-z]{2,3}(?:-[a-z0-9]{1,8}){0,3}"
_ACCEPTED = re.compile(rf"\s*({_TAG})\s*(?:;\s*q\s*=\s*([01](?:\.[0-9]{{0,3}})?)\s*)?")


def chosen_languages(request: web.Request) -> tuple[str, ...]:
    """Those of the parameter `lang`."""
    written = request.query.get("lang", "").lower().replace("_", "-").split(",")
    tags = tuple(dict.fromkeys(filter(None, map(str.strip, written))))
    if len(tags) > MAX_LANGUAGES or not all(re.fullmatch(_TAG, tag) for tag in tags):
        raise ProblemError(400, f"lang must be up to {MAX_LANGUAGES} language codes, as in de or pt-BR,en.")
    return tags


def accepted_languages(request: web.Request) -> tuple[str, ...]:
    """Those of Accept-Language, best first. A visitor cannot mend the header, so what is unreadable is ignored."""
    entries = map(_ACCEPTED.fullmatch, request.headers.get("Accept-Language", "").lower().split(","))
    weights = {entry[1]: float(entry[2] or 1) for entry in entries if entry}
    return tuple(sorted((tag for tag in weights if weights[tag]), key=lambda tag: -weights[tag])[:MAX_LANGUAGES])
