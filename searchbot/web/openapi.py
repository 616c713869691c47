"""The API's description, in OpenAPI 3.1."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec

from searchbot.document import FIELD_TYPES, FIELDS
from searchbot.search.query.parser import MAX_CHARACTERS
from searchbot.search.searcher import MAX_FACET_VALUES, MAX_HITS
from searchbot.web.hit_fields import MAX_REPLY_MEGABYTES
from searchbot.web.state import MAX_SELECTIONS

DEFAULT_LIMIT = 10
MAX_LIMIT = 100
PREVIEW_HITS = 5

Schema = dict[str, Any]

_TEXT = {"type": "string"}
_TEXT_OR_NULL = {"type": ["string", "null"]}
_TEXTS = {"type": "array", "items": _TEXT}
_COUNT = {"type": "integer", "minimum": 0}
_HIT = {
    "type": "object",
    "description": "The chosen fields of a document, which a pipeline may add to. Text is plain: escape it for HTML.",
    "properties": {
        **{
            name: msgspec.json.schema(FIELD_TYPES[name]) | {"description": field.description}
            for name, field in FIELDS.items()
        },
        "snippet": _TEXT | {"description": "The text around the match, or else the abstract."},
        "snippet_parts": {
            "type": "array",
            "description": "The snippet in pieces, in order. Those that match the query have match: true.",
            "items": {
                "type": "object",
                "required": ["text", "match"],
                "properties": {"text": _TEXT, "match": {"type": "boolean"}},
            },
        },
        "pinned": {"const": True, "description": "The owner put the page first for this search. Otherwise absent."},
        "section": {
            "type": ["object", "null"],
            "description": "The part of the page that the snippet is from. Null for the top of the page.",
            "required": ["title", "url"],
            "properties": {"title": _TEXT, "url": _TEXT},
        },
    },
}
_HITS = {"type": "array", "items": {"$ref": "#/components/schemas/Hit"}}
_CORRECTED = _TEXT | {"description": "The query that the hits are for. Absent unless a typo was corrected."}
_RESULTS = {
    "type": "object",
    "required": ["total", "hits", "facets"],
    "properties": {
        "total": _COUNT,
        "hits": _HITS,
        "facets": {
            "type": "object",
            "description": f"For each category, its {MAX_FACET_VALUES} most frequent values with their counts.",
            "additionalProperties": {"type": "object", "additionalProperties": _COUNT},
        },
        "unavailable": _TEXTS | {"description": "Profiles left out because their index is down. Absent if none is."},
        "corrected": _CORRECTED,
        "relaxed": {"const": True, "description": "A hit may lack some of the words. Absent if all are required."},
        "by_meaning": {"const": True, "description": "A hit may have none of the words, only a similar meaning."},
        "left_out": _TEXTS | {"description": "With relaxed: the words that were not looked for."},
        "excluded": _TEXTS | {"description": "The words that - or NOT ruled out. Absent if there are none."},
        "plain_query": _TEXT | {"description": "With excluded: the query that looks for those words instead."},
    },
}
_PREVIEW = {
    "type": "object",
    "required": ["completions", "query", "hits"],
    "properties": {
        "completions": _TEXTS,
        "query": _TEXT | {"description": "The completed or corrected query that the first hits are for."},
        "hits": _HITS | {"maxItems": PREVIEW_HITS, "description": "With title, url, section and the snippet."},
        "corrected": _CORRECTED,
    },
}


def description(profiles: Sequence[str]) -> Schema:
    common = [
        _parameter("q", _TEXT | {"maxLength": MAX_CHARACTERS}, "The query, as typed into the search page."),
        _parameter("profile", _TEXTS | {"items": {"enum": list(profiles)}}, "Where to search. Default: everywhere."),
        _parameter("facet", _TEXTS | {"maxItems": MAX_SELECTIONS}, "NAME=VALUE. Any value of a name, and all names."),
        _parameter("index", _TEXT, "Only documents routed to this index."),
        _parameter("exact", {"type": "boolean", "default": False}, "Require every word, and correct nothing."),
        _parameter("lang", _TEXT, "The reader's languages, best first, as in de,en. Default: Accept-Language."),
    ]
    log = _parameter("log", {"type": "boolean", "default": True}, "With false, the search log leaves this out.")
    of_opening = [
        _parameter("url", _TEXT, "The url of the hit that was opened.") | {"required": True},
        _parameter("preview", {"type": "boolean", "default": False}, "It was a preview's hit: count the search too."),
    ]
    opened = {
        "operationId": "opened",
        "summary": "Tell the search log that a visitor opened a hit of this search.",
        "parameters": [*common, log, *of_opening],
        "responses": {"204": {"description": "Heard."}, "400": _response("A parameter is wrong.", "Problem")},
    }
    of_search = [
        log,
        _parameter("sort", {"enum": ["relevance", "date"], "default": "relevance"}, "By date, the newest is first."),
        _parameter("limit", _COUNT | {"maximum": MAX_LIMIT, "default": DEFAULT_LIMIT}, "Hits to return."),
        _parameter("offset", _COUNT | {"default": 0}, f"Hits to skip. With limit, at most {MAX_HITS:,}."),
        _parameter("open_facets", {"type": "boolean", "default": False}, "A category's counts ignore its own facet."),
        _parameter("fields", _TEXTS, "What each hit holds. Default: everything but content.") | {"explode": False},
    ]
    return {
        "openapi": "3.1.0",
        "info": {"title": "searchbot", "version": version("searchbot")},
        "servers": [{"url": ".."}],
        "paths": {
            "/api/search": _operation("search", "Find documents.", common + of_search, "Results"),
            "/api/preview": _operation("preview", "Find the best pages for an unfinished query.", common, "Preview"),
            "/api/complete": _operation("complete", "Complete an unfinished query.", common, "Completions"),
            "/api/did-you-mean": _operation("didYouMean", "Correct a query's spelling.", common, "Suggestion"),
            "/api/opened": {"post": opened},
        },
        "components": {
            "schemas": {
                "Hit": _HIT,
                "Results": _RESULTS,
                "Preview": _PREVIEW,
                "Completions": _object_with("completions", _TEXTS),
                "Suggestion": _object_with("suggestion", _TEXT_OR_NULL),
                "Problem": _object_with("error", _TEXT),
            }
        },
    }


def _parameter(name: str, schema: Schema, meaning: str) -> Schema:
    return {"name": name, "in": "query", "schema": schema, "description": meaning}


def _operation(name: str, summary: str, parameters: list[Schema], answer: str) -> Schema:
    responses = {
        "200": _response("The answer.", answer),
        "400": _response(f"A parameter or the query is wrong, or the hits exceed {MAX_REPLY_MEGABYTES} MB.", "Problem"),
        "403": _response("The server does not answer to this host name.", "Problem"),
        "503": _response("None of the chosen profiles' indices answers.", "Problem"),
    }
    return {"get": {"operationId": name, "summary": summary, "parameters": parameters, "responses": responses}}


def _response(meaning: str, schema: str) -> Schema:
    content = {"application/json": {"schema": {"$ref": f"#/components/schemas/{schema}"}}}
    return {"description": meaning, "content": content}


def _object_with(name: str, schema: Schema) -> Schema:
    return {"type": "object", "required": [name], "properties": {name: schema}}
