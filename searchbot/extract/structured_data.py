"""JSON-LD values, as meta tags: jsonld:author, jsonld:offers.price and so on."""

from collections.abc import Iterator

from turbohtml import Document

from searchbot.extract.visible_text import one_line

PREFIX = "jsonld:"
MAX_NESTING = 3
MAX_VALUES = 500

# These repeat the page's text, and would bring trimmed text back.
_TEXT_OF_THE_PAGE = frozenset({"articlebody", "text", "reviewbody"})


def json_ld_tags(document: Document) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    if document.select_one("script[type='application/ld+json' i]"):
        for _, (name, value) in zip(range(MAX_VALUES), _flatten(document.json_ld(), "", 0), strict=False):
            if value and value not in (values := tags.setdefault(PREFIX + name, [])):
                values.append(value)
    return tags


def _flatten(value: object, path: str, nesting: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for element in value:
            yield from () if isinstance(element, list) else _flatten(element, path, nesting)
    elif isinstance(value, dict) and nesting < MAX_NESTING:
        if path and isinstance(name := value.get("name"), str):
            yield path, one_line(name)  # a person or a brand stands for its name
        for key, inner in value.items():
            name = key.lower().removeprefix("@")
            if name == "graph":
                yield from _flatten(inner, path, nesting + bool(path))
            elif name not in _TEXT_OF_THE_PAGE and name != "context":
                yield from _flatten(inner, f"{path}.{name}" if path else name, nesting + 1)
    elif isinstance(value, (str, int, float)) and path:
        yield path, one_line(str(value).encode(errors="replace").decode())
