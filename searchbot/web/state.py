"""A search as a query string. The address holds all of the page's state."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import parse_qsl, urlencode

from aiohttp import web

from searchbot.search.request import SearchRequest, Selection
from searchbot.web.languages import accepted_languages, chosen_languages
from searchbot.web.problems import ProblemError
from searchbot.web.readers import GROUPS

MAX_SELECTIONS = 50
MAX_INDEX_NAME = 255


@dataclass(frozen=True)
class State(SearchRequest):
    """A search request and the profiles that it goes to, read from an address or written as one."""

    profiles: tuple[str, ...] = ()  # none means all
    chosen_languages: tuple[str, ...] = ()  # by the address, and not by the browser

    @classmethod
    def of(cls, request: web.Request, served: Collection[str]) -> Self:
        query = request.query
        profiles = tuple(dict.fromkeys(n for names in query.getall("profile", []) for n in names.split(",") if n))
        if not set(profiles) <= set(served):
            raise ProblemError(400, f"profile must be one of: {', '.join(served)}.")
        selections = tuple(dict.fromkeys(_selection(text) for text in query.getall("facet", []) if text))
        if len(selections) > MAX_SELECTIONS:
            raise ProblemError(400, f"Choose at most {MAX_SELECTIONS} category values.")
        if (sort := query.get("sort") or "relevance") not in ("relevance", "date"):
            raise ProblemError(400, "sort must be relevance or date.")
        if len(index := query.get("index", "").lower()) > MAX_INDEX_NAME:
            raise ProblemError(400, f"index must have at most {MAX_INDEX_NAME} characters.")
        text, exact = typed_text(request).strip(), flag(request, "exact")
        chosen = chosen_languages(request)
        return cls(
            text,
            selections,
            index or None,
            "date" if sort == "date" else "relevance",
            exact,
            languages=chosen or accepted_languages(request),
            merges_translations=True,
            profiles=profiles,
            chosen_languages=chosen,
            groups=request[GROUPS],
        )

    def parameters(self) -> list[tuple[str, str]]:
        """All but the text, which a form holds in a field of its own."""
        return [
            *(("profile", name) for name in self.profiles),
            *(("facet", f"{name}={value}") for name, value in self.selections),
            *([("index", self.index)] if self.index else []),
            *([("sort", self.sort)] if self.sort != "relevance" else []),
            *([("exact", "true")] if self.exact else []),
            *([("lang", ",".join(self.chosen_languages))] if self.chosen_languages else []),
        ]

    def link(self, page: int = 1) -> str:
        return "?" + urlencode([("q", self.text), *self.parameters(), *([("page", page)] if page > 1 else [])])

    def but(self, **changes: object) -> Self:
        return replace(self, **changes)  # type: ignore[arg-type]

    def without(self, selection: Selection) -> Self:
        return replace(self, selections=tuple(other for other in self.selections if other != selection))


def typed_text(request: web.Request) -> str:
    """A form sends text in its page's encoding. What is not UTF-8 comes from a Latin-1 page."""
    try:
        pairs = parse_qsl(request.rel_url.raw_query_string, errors="strict")
    except UnicodeDecodeError:
        pairs = parse_qsl(request.rel_url.raw_query_string, encoding="cp1252")
    return next((value for name, value in pairs if name == "q"), "")


def flag(request: web.Request, name: str, default: str = "false") -> bool:
    if (text := request.query.get(name) or default) not in ("true", "false"):
        raise ProblemError(400, f"{name} must be true or false.")
    return text == "true"


def whole_number(request: web.Request, name: str, default: int, allowed: range) -> int:
    text = request.query.get(name) or str(default)
    if not (text.isdecimal() and len(text) < 10 and int(text) in allowed):
        raise ProblemError(400, f"{name} must be a whole number from {allowed[0]:,} to {allowed[-1]:,}.")
    return int(text)


def _selection(text: str) -> Selection:
    name, _, value = (part.strip() for part in text.partition("="))
    if not (name and value):
        raise ProblemError(400, "Write facet as NAME=VALUE, as in Author=Smith.")
    return name, value
