"""Keep and ignore regions. Only text is removed, never markup, so the rest of the page parses as before."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from turbohtml import Document, Text

from searchbot.extract.images import add_image_texts
from searchbot.extract.shown import parse_shown
from searchbot.rules.pages.regions import Region, Span

_MARKUP = re.compile(
    r"<!--(?:-?>|.*?(?:--!?>|\Z))"
    r"|<(script|style|title|textarea)(?=[\s/>]).*?(?:</\1[^>]*>|\Z)"
    r"""|<[a-z/!?](?:=\s*+"[^"]*"|=\s*+'[^']*'|[^>])*+>?""",
    re.IGNORECASE | re.DOTALL,
)
_TEXT_ATTRIBUTE = re.compile(r"""(?<=[\s"'/])(?:alt|srcdoc)(?=\s*=)""", re.IGNORECASE)
# Unicode noncharacters carry "this text is kept" through the parser, wherever it moves the text.
_KEPT_FROM, _KEPT_TO = "\ufdd0", "\ufdd1"
_KEPT = re.compile(f"{_KEPT_FROM}([^{_KEPT_TO}]*)")


class Trimmed(NamedTuple):
    """A page after its keep and ignore rules, with the positions of the rules that matched."""

    document: Document
    matched: list[int]
    unclosed: list[int]
    final: bool  # a keep rule chose the text


def trim(source: str, untrimmed: Document, regions: Sequence[Region]) -> Trimmed:
    """May change `untrimmed`."""
    spans = [list(region.spans(source)) for region in regions]
    kept, ignored = (
        [span for region, found in zip(regions, spans, strict=True) if region.keeps == keeps for span in found]
        for keeps in (True, False)
    )
    source = blank_text(source, ignored)
    source = _rewrite_text(source, kept, lambda text: text if text.isspace() else _KEPT_FROM + text + _KEPT_TO)
    document = parse_shown(source) if kept or ignored else untrimmed
    add_image_texts(document)

    elements = [document.select(region.css) if region.css else [] for region in regions]
    matched = [position for position in range(len(regions)) if spans[position] or elements[position]]
    final = any(regions[position].keeps for position in matched)
    if final:
        _blank_unkept_text(document, [region.css for region in regions if region.keeps and region.css])
    for region, selected in zip(regions, elements, strict=True):
        for element in () if region.keeps else selected:
            element.text = " "
    unclosed = [position for position, found in enumerate(spans) if found and not found[-1].closed]
    return Trimmed(document, matched, unclosed, final)


def blank_text(source: str, spans: Iterable[Span]) -> str:
    """The length stays, so other spans still fit."""
    spans, pieces, position = sorted(spans), [], 0
    for start, stop, _ in spans:
        if (start := max(start, position)) < stop:
            pieces += [source[position:start], _TEXT_ATTRIBUTE.sub(lambda name: "x" * len(name[0]), source[start:stop])]
            position = stop
    return _rewrite_text("".join(pieces) + source[position:], spans, lambda text: " " * len(text))


def _blank_unkept_text(document: Document, selectors: Sequence[str]) -> None:
    selector = ", ".join(selectors)
    for node in document.descendants:
        if isinstance(node, Text):
            if selector and node.parent and node.parent.closest(selector):
                node.data = node.data.replace(_KEPT_FROM, "").replace(_KEPT_TO, "")
            else:
                node.data = _keep_marked(node.data)


def _keep_marked(text: str) -> str:
    before = "" if text.startswith(_KEPT_FROM) else " "
    after = "" if text.endswith(_KEPT_TO) else " "
    return before + "\n".join(_KEPT.findall(text)) + after


def _rewrite_text(source: str, spans: Iterable[Span], rewrite: Callable[[str], str]) -> str:
    pieces, position = [], 0
    for start, stop in _text_within(source, sorted(spans)):
        if (start := max(start, position)) < stop:
            pieces += [source[position:start], rewrite(source[start:stop])]
            position = stop
    return "".join(pieces) + source[position:]


def _text_within(source: str, spans: Sequence[Span]) -> Iterator[tuple[int, int]]:
    """The stretches of sorted spans that are not markup."""
    markup = _MARKUP.finditer(source)
    text_start = text_stop = next_start = 0
    for start, stop, _ in spans:
        while text_start < stop:
            yield max(start, text_start), min(stop, text_stop)
            if text_stop >= stop:
                break
            following = next(markup, None)
            text_start = next_start
            text_stop, next_start = following.span() if following else (len(source), len(source))
