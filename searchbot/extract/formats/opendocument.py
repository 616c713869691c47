"""ODT, ODS and ODP. Repeated rows and cells are read once, so a sparse sheet costs nothing."""

from zipfile import ZipFile

from lxml import etree

from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.package import open_package
from searchbot.extract.formats.xml_properties import opendocument_properties
from searchbot.extract.formats.xml_tree import parse_xml
from searchbot.extract.result import UnreadableError

_TEXT, _TABLE, _DRAW, _SLIDES = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "table", "drawing", "presentation")
)
_HEADING = f"{_TEXT}h"
_PARAGRAPHS = (f"{_TEXT}p", _HEADING)
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}
_ASIDES = (f"{_TEXT}note", f"{_TEXT}ruby-text")


def read(file: File, draft: Draft) -> None:
    archive = open_package(file.body)
    names = archive.namelist()
    if "encrypted-package" in names or ("META-INF/manifest.xml" in names and _is_encrypted(archive)):
        raise UnreadableError("it is locked with a password")
    draft.add_properties(opendocument_properties(archive))
    # The styles hold a text's headers and footers. In sheets and slides they hold only placeholders.
    has_headers = file.type == "odt" and "styles.xml" in names
    for name in ("content.xml", "styles.xml") if has_headers else ("content.xml",):
        with archive.open(name) as part:
            _add_part(parse_xml(part, draft), draft, has_sheets=file.type == "ods")


def _is_encrypted(archive: ZipFile) -> bool:
    with archive.open("META-INF/manifest.xml") as manifest:
        return b"encryption-data" in manifest.read(1_000_000)


def _add_part(root: etree._Element, draft: Draft, *, has_sheets: bool) -> None:
    for deleted in list(root.iter(f"{_TEXT}tracked-changes", f"{_TABLE}tracked-changes")):
        deleted.clear()
    for element in root.iter(*_PARAGRAPHS, f"{_TABLE}table", f"{_DRAW}frame", f"{_TEXT}a"):
        if draft.full:
            return
        if element.tag in _PARAGRAPHS:
            draft.add_text(text := _sentence(element))
            if element.tag == _HEADING:
                draft.add_heading(text)
        elif element.get(f"{_SLIDES}class") == "title":
            draft.add_heading(" ".join(map(_sentence, element.iter(*_PARAGRAPHS))))
        elif element.tag == f"{_TEXT}a":
            # A relative link starts inside the archive.
            draft.links.append(element.get("{http://www.w3.org/1999/xlink}href", "").removeprefix("../"))
        elif has_sheets:
            draft.add_text(element.get(f"{_TABLE}name", "") if element.tag == f"{_TABLE}table" else "")


def _sentence(element: etree._Element) -> str:
    """Notes, comments and text boxes are left out: they have paragraphs of their own."""
    pieces = [(element.text or "").replace("\n", " ")]
    for child in element:
        tag = str(child.tag)
        if tag in _SPACES:
            pieces.append(_SPACES[tag])
        elif tag.startswith(_TEXT) and tag not in _ASIDES:
            pieces.append(_sentence(child))
        elif tag.startswith(_DRAW):
            pieces.append(" ")
        pieces.append((child.tail or "").replace("\n", " "))
    return "".join(pieces)
