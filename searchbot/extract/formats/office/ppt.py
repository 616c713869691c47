"""PowerPoint 97 to 2003 (Microsoft's [MS-PPT])."""

import struct
from collections.abc import Iterable
from io import BytesIO

from olefile import OleFileIO

from searchbot.extract.formats import compound_file
from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.office.drawings import SHAPE_PROPERTIES, Record, add_pictures, add_shape_text, records
from searchbot.extract.result import UnreadableError

_DOCUMENT, _SLIDE_REFERENCE, _PLACEHOLDER, _SHAPE = 1000, 1011, 3011, 0xF004
_TEXT_HEADER, _WIDE_TEXT, _NARROW_TEXT, _STRING = 3999, 4000, 4008, 4026
_HYPERLINK, _HEADERS_AND_FOOTERS, _SLIDE_LIST, _USER_EDIT, _TAG_DATA, _COMMENT = 4055, 4057, 4080, 4085, 5003, 12000
_SLIDES, _MASTERS, _NOTES = 0, 1, 2
_TITLES, _FREE_TEXT = (0, 6), 4  # kinds of text
_SHOWN_PLACEHOLDERS = (9, 10)  # of a master: the footer and the header
_ENCRYPTED = b"\xdf\xc4\xd1\xf3"
_MAX_DEPTH = 50


def read(file: File, draft: Draft) -> None:
    draft.add_properties(compound_file.properties(file.body))
    with OleFileIO(BytesIO(file.body)) as container:
        stream, user, pictures = (
            compound_file.stream(container, name) for name in ("PowerPoint Document", "Current User", "Pictures")
        )
        if container.exists("Header"):
            raise UnreadableError("it is a PowerPoint 95 file, which is too old; save it in a newer format")
    if user[12:16] == _ENCRYPTED:
        raise UnreadableError("it is locked with a password")
    document, objects = _current_objects(memoryview(stream), int.from_bytes(user[16:20], "little"))
    parts = list(records(document.content))
    reader = _SlideReader(draft)
    for kind in (_SLIDES, _NOTES, _MASTERS):
        reader.is_master = kind == _MASTERS
        for part in parts:
            if (part.type, part.instance) == (_SLIDE_LIST, kind):
                reader.add_list(part, objects)
    reader.add(part for part in parts if part.type != _SLIDE_LIST)
    add_pictures(pictures, draft)


def _current_objects(stream: memoryview, offset: int) -> tuple[Record, dict[int, Record]]:
    """The document and its slides, by id. Each save adds what changed, so deleted text is still in the stream."""
    objects: dict[int, Record] = {}
    document_id, seen = None, set()
    while offset not in seen and (edit := _record_at(stream, offset)).type == _USER_EDIT:
        seen.add(offset)
        offset, directory_offset, identifier = struct.unpack_from("<8xIII", edit.content)
        document_id = document_id or identifier
        directory = _record_at(stream, directory_offset).content
        numbers = (number for (number,) in struct.iter_unpack("<I", directory[: len(directory) // 4 * 4]))
        for entry in numbers:  # the first id and a count, then that many offsets
            first = entry & 0xFFFFF
            for identifier, position in zip(range(first, first + (entry >> 20)), numbers, strict=False):
                objects.setdefault(identifier, _record_at(stream, position))
    if document_id not in objects or objects[document_id].type != _DOCUMENT:
        raise UnreadableError("it is corrupt: its list of slides is missing")
    return objects[document_id], objects


def _record_at(stream: memoryview, offset: int) -> Record:
    return next(records(stream[offset:]), Record(0, 0, False, stream[:0]))


class _SlideReader:
    """Adds the text, titles and links in records to a draft."""

    def __init__(self, draft: Draft) -> None:
        self.is_master = False  # then placeholders hold only prompts
        self._draft = draft
        self._text_kind = _FREE_TEXT
        self._title_level: int | None = 1  # only the first slide's title may be the file's

    def add_list(self, slides: Record, objects: dict[int, Record]) -> None:
        """The list holds the text of each slide's placeholders, and the slide itself holds the rest."""
        groups: list[list[Record]] = [[]]
        for record in records(slides.content):
            if record.type == _SLIDE_REFERENCE:
                slide = objects.pop(int.from_bytes(record.content[:4], "little"), None)
                if slide is None or not slide.is_container:
                    self._draft.leave_unread("a slide is damaged or missing")
                groups.append([slide] if slide else [])
            else:
                groups[-1].insert(-1, record)
        for group in filter(None, groups):
            self.add(group)
            self._title_level = None

    def add(self, siblings: Iterable[Record], parent: int = 0, depth: int = 0) -> None:
        if depth > _MAX_DEPTH:
            raise UnreadableError("it is corrupt: its shapes are nested too deeply")
        for record in siblings:
            if self._draft.full:
                return
            if record.is_container or record.type == _TAG_DATA:
                if not (self.is_master and record.type == _SHAPE and _is_prompt(record)):
                    self.add(records(record.content), record.type, depth + 1)
            elif record.type == _TEXT_HEADER:
                self._text_kind = int.from_bytes(record.content[:4], "little")
            elif record.type in (_WIDE_TEXT, _NARROW_TEXT):
                self._add_text(str(record.content, "utf-16-le" if record.type == _WIDE_TEXT else "latin-1", "ignore"))
            elif record.type in SHAPE_PROPERTIES:
                add_shape_text(record, self._draft)
            elif record.type == _STRING:
                text = str(record.content, "utf-16-le", "ignore")
                if parent in (_HEADERS_AND_FOOTERS, _COMMENT):
                    self._draft.add_aside(text)
                elif parent == _HYPERLINK and record.instance == 1:
                    self._draft.links.append(text)

    def _add_text(self, text: str) -> None:
        if text.strip() == "*" or (self.is_master and self._text_kind != _FREE_TEXT):  # a star stands for a field
            return
        self._draft.add_text(text)
        if self._text_kind in _TITLES:
            self._draft.add_heading(text, self._title_level)


def _is_prompt(shape: Record) -> bool:
    return any(
        atom.type == _PLACEHOLDER and int.from_bytes(atom.content[4:5]) not in _SHOWN_PLACEHOLDERS
        for part in records(shape.content)
        if part.is_container
        for atom in records(part.content)
    )
