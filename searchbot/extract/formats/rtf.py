"""Rich Text Format."""

import re
from collections.abc import Iterable, Iterator

import anydoc

from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.result import UnreadableError

MAX_BYTES = 10_000_000  # without pictures; the library may need fifty times as much memory

_PICTURE_DATA = re.compile(rb"\s[0-9a-fA-F]{64}[0-9a-fA-F\r\n]{1000,}+")
# The library skips headers, footers and comments, and keeps deleted text. Renaming their groups reverses both.
_SKIPPED_GROUP = re.compile(rb"\{(?:\\\*)?\\(?:header[lrf]?|footer[lrf]?|annotation)(?![a-z])")
_DELETION = re.compile(rb"(?<!\\)\\deleted(?![a-z0])")

_NAMES = {b"doccomm": "description", b"operator": "last-modified-by", b"creatim": "created", b"revtim": "modified"}
_VALUE = rb"((?:[^{}\\]|\\.){0,20000}+)\}"
_STANDARD = re.compile(
    rb"\{(?:\\\*)?\\(title|subject|author|keywords|category|company|manager|%b)(?![a-z]) ?%b"
    % (b"|".join(_NAMES), _VALUE),
    re.DOTALL,
)
_CUSTOM = re.compile(rb"\{\\propname ?%b[^{}]{0,100}\{\\staticval ?%b" % (_VALUE, _VALUE), re.DOTALL)
_TIME = re.compile(rb"\\yr(\d{4})\\mo(\d\d?)\\dy(\d\d?)(?:\\hr(\d\d?))?(?:\\min(\d\d?))?")
_MAX_HEADER_BYTES = 500_000
_GAPS = {"line_break": "\n", "image": " ", "checkbox": " "}


def read(file: File, draft: Draft) -> None:
    source = file.body[file.body.index(b"{") :]
    if _is_cut_short(source):
        raise UnreadableError("it is corrupt: the RTF is cut short")
    for name, value in _properties(source[:_MAX_HEADER_BYTES]):
        draft.add_properties([(name, value)])  # LibreOffice names the last editor as a second author
    source = _DELETION.sub(rb"\\*\\deleted", _SKIPPED_GROUP.sub(rb"{\\par", source))
    source = _PICTURE_DATA.sub(b"", source)
    if len(source) > MAX_BYTES:
        source, draft.cut = source[:MAX_BYTES].rpartition(b" ")[0], True
    try:
        document = anydoc.to_document(source, "rtf")
    except anydoc.ResourceLimitError as error:
        raise UnreadableError(f"it is too large or too deeply nested ({error.limit})") from None
    _add_blocks(document.blocks, draft)
    for note in document.notes:
        _add_blocks(note.blocks, draft)


def _is_cut_short(source: bytes) -> bool:
    if b"\\bin" in source:  # raw bytes may look like braces
        return not source.rstrip(b"\0\x1a \t\r\n").endswith(b"}")
    source = source.replace(b"\\\\", b"")
    return source.count(b"{") - source.count(b"\\{") > source.count(b"}") - source.count(b"\\}")


def _add_blocks(blocks: Iterable[anydoc.Block], draft: Draft) -> None:
    for block in blocks:
        if draft.full:
            return
        draft.add_text(text := block.text or _sentence(block.content or (), draft.links))
        if block.kind == "heading":
            draft.add_heading(text)
        _add_blocks(block.blocks or (), draft)
        for item in block.list.items if block.list else ():
            _add_blocks(item.blocks, draft)
        for row in block.table.grid if block.table else ():
            _add_blocks((inner for slot in row if slot.cell for inner in slot.cell.blocks), draft)


def _sentence(inlines: Iterable[anydoc.Inline], links: list[str]) -> str:
    pieces = []
    for inline in inlines:
        if inline.target and inline.target.kind != "anchor":
            links.append(inline.target.value)
        pieces.append(inline.text or _sentence(inline.content or (), links) or _GAPS.get(inline.kind, ""))
    return "".join(pieces)


def _properties(header: bytes) -> Iterator[tuple[str, str]]:
    code_page = found[0] if (found := re.search(rb"\\ansicpg\d+", header)) else b""

    def decoded(value: bytes) -> str:
        blocks = anydoc.to_document(rb"{\rtf1\ansi%b %b}" % (code_page, value), "rtf").blocks
        return " ".join(_sentence(block.content or (), []) for block in blocks)

    for word, value in _STANDARD.findall(header):
        if time := _TIME.match(value):
            yield _NAMES.get(word, ""), "{}-{:02}-{:02}T{:02}:{:02}:00".format(*map(int, time.groups(b"0")))
        else:
            yield _NAMES.get(word, word.decode()), decoded(value)
    for name, value in _CUSTOM.findall(header):
        yield decoded(name), decoded(value)
