"""DOCX and PPTX, and the drawings of XLSX. Elements are known by their local names, which Strict files share."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.office.docx_lists import add_lists, add_styles
from searchbot.extract.formats.office.metafile import add_metafile
from searchbot.extract.formats.office.paragraphs import ParagraphReader, heading_levels, hiding_styles
from searchbot.extract.formats.package import open_package
from searchbot.extract.formats.readers import add_attachment
from searchbot.extract.formats.xml_properties import office_properties
from searchbot.extract.formats.xml_tree import MAX_BYTES, parse_xml
from searchbot.extract.result import UnreadableError

# The kinds of related part that hold text, in the order of reading.
_TEXT_PARTS = (
    *("diagramData", "chart", "chartEx", "chartUserShapes", "notesSlide"),
    *("footnotes", "endnotes", "comments", "header", "footer"),
)
_TEMPLATES = ("slideLayout", "slideMaster", "notesMaster")


class Relationship(NamedTuple):
    """A part's reference to another part, or to an address outside the file."""

    id: str
    kind: str
    target: str


class Package:
    """Reads the text of parts and of the parts that they refer to, each once."""

    def __init__(self, archive: ZipFile, file: File, draft: Draft) -> None:
        self._archive, self._file, self._draft = archive, file, draft
        self._names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        self._seen: set[str] = set()
        self._templates: list[str] = []
        self._paragraphs = ParagraphReader(draft)

    def add_document(self) -> None:
        main = self._main_part()
        for relationship in self._relationships(main):
            if relationship.kind == "styles" and relationship.target in self._names:
                self._paragraphs.levels = heading_levels(styles := self._xml(relationship.target, Draft()))
                self._paragraphs.hiding_styles = hiding_styles(styles)
                add_styles(styles, self._paragraphs.lists)
            elif relationship.kind == "numbering":
                with suppress(UnreadableError):  # damaged formatting must not cost the text
                    add_lists(self._xml(relationship.target, Draft()), self._paragraphs.lists)
        self._add_text_of(main, self._xml(main, self._draft))

    def add_presentation(self) -> None:
        main = self._main_part()
        targets = {relationship.id: relationship.target for relationship in self._relationships(main)}
        for slide in self._xml(main, self._draft).iterfind("{*}sldIdLst/{*}sldId"):
            identifier = next((value for name, value in slide.items() if name.endswith("}id")), "")
            self.add_part(targets.get(identifier, "a slide"))
            self._paragraphs.title_level = None
        self._paragraphs.is_template = True
        for template in self._templates:  # which grows, as layouts name their masters
            self.add_part(template)

    def add_part(self, name: str) -> None:
        if self._is_new(name):
            try:
                root = self._xml(name, self._draft)
            except UnreadableError as error:
                self._draft.leave_unread(f"{name[:100]}: {error}")
            else:
                self._add_text_of(name, root)

    def _add_text_of(self, name: str, root: etree._Element) -> None:
        self._paragraphs.add(root)
        related = list(self._relationships(name))
        # Older files keep the pictures of embedded files in a drawing of their own.
        pictures = [
            inner for each in related if each.kind == "vmlDrawing" for inner in self._relationships(each.target)
        ]
        for _, kind, target in related + pictures:
            if kind == "hyperlink":
                self._draft.links.append(target)
            elif kind in _TEMPLATES and "master" not in name:  # a master also names the layouts that no slide uses
                self._templates.append(target)
            elif kind == "aFChunk" and target in self._names and self._is_new(target):  # a file shown in place
                add_attachment(target, self._bytes(target), "", self._file, self._draft, is_named=False)
            elif re.search(r"\.[ew]mf$", target) and target in self._names and self._is_new(target):
                add_metafile(self._bytes(target), self._draft)
        for relationship in (each for kind in _TEXT_PARTS for each in related if each.kind == kind):
            self.add_part(relationship.target)

    def _is_new(self, name: str) -> bool:
        is_new = name not in self._seen and not self._draft.full
        self._seen.add(name)
        return is_new

    def _main_part(self) -> str:
        usual = "word/document.xml" if self._file.type == "docx" else "ppt/presentation.xml"
        return next((each.target for each in self._relationships("") if each.kind == "officeDocument"), usual)

    def _relationships(self, name: str) -> Iterator[Relationship]:
        folder, base = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{base}.rels")
        for entry in self._xml(listing, self._draft).iter("{*}Relationship") if listing in self._names else ():
            kind, target = entry.get("Type", "").rpartition("/")[2], entry.get("Target", "")
            if kind == "hyperlink":
                yield Relationship("", kind, target)
            elif entry.get("TargetMode") != "External":
                path = posixpath.normpath(posixpath.join("/", folder, target.replace("\\", "/"))).lstrip("/").lower()
                yield Relationship(entry.get("Id", ""), kind, path if path in self._names else unquote(path))

    def _xml(self, name: str, draft: Draft) -> etree._Element:
        if name not in self._names:
            raise UnreadableError(f"it is corrupt: {name[:100]} is missing from the archive")
        with self._archive.open(self._names[name]) as part:
            return parse_xml(part, draft)

    def _bytes(self, name: str) -> bytes:
        with self._archive.open(self._names[name]) as part:
            return part.read(MAX_BYTES)


def read(file: File, draft: Draft) -> None:
    archive = open_package(file.body)
    draft.add_properties(office_properties(archive))
    package = Package(archive, file, draft)
    if file.type == "docx":
        package.add_document()
    else:
        package.add_presentation()
