"""XML of any vocabulary, and RDF/XML."""

import html
from io import BytesIO

from lxml import etree

from searchbot.extract.formats import opendocument
from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.office.paragraphs import ParagraphReader
from searchbot.extract.formats.text import without_encoded_data
from searchbot.extract.formats.xml_properties import DUBLIN_CORE, RDF
from searchbot.extract.formats.xml_tree import local_name, parse_xml

_WORDY_ATTRIBUTES = frozenset({"alt", "caption", "description", "label", "name", "summary", "text", "title", "value"})
_XML = "{http://www.w3.org/XML/1998/namespace}"
_TITLE_DEPTH = 3
# Office documents that are saved as one XML file.
_FLAT_OPENDOCUMENT = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}document"
_FLAT_WORD = (
    "{http://schemas.microsoft.com/office/word/2003/wordml}wordDocument",
    "{http://schemas.microsoft.com/office/2006/xmlPackage}package",
)


def read(file: File, draft: Draft) -> None:
    root = parse_xml(BytesIO(file.body), draft)
    if root.tag == _FLAT_OPENDOCUMENT:
        opendocument.add_part(root, draft)
    elif root.tag in _FLAT_WORD:
        ParagraphReader(draft).add(root)
    else:
        _add_block(root, draft, is_rdf=file.type == "rdf")
    draft.add_property("title", _title(root))
    draft.add_property("language", root.get(f"{_XML}lang", ""))
    draft.add_properties(
        ("author" if (name := local_name(element.tag)) == "creator" else name, element.text or "")
        for element in root.iter(*(f"{namespace}*" for namespace in DUBLIN_CORE))
        if local_name(element.tag) != "title"
    )


def _add_block(element: etree._Element, draft: Draft, *, is_rdf: bool) -> None:
    for name, value in element.items():
        # In RDF, any attribute outside its own syntax is a statement.
        if not name.startswith((RDF, _XML)) if is_rdf else local_name(name) in _WORDY_ATTRIBUTES:
            draft.add_text(value)
    if len(element) and not (element.text or "").strip() and not any((child.tail or "").strip() for child in element):
        for child in element.iterchildren("*"):
            if draft.full:
                return
            _add_block(child, draft, is_rdf=is_rdf)
    else:
        draft.add_text(without_encoded_data(_running_text(element)).replace("\n", " "))


def _running_text(element: etree._Element) -> str:
    """Nothing says which elements are inline, so each is set apart by spaces."""
    pieces = [element.text or ""]
    for child in element:
        pieces.append(_entity_text(child) if isinstance(child, etree._Entity) else f" {_running_text(child)} ")
        pieces.append(child.tail or "")
    return "".join(pieces)


def _entity_text(entity: etree._Entity) -> str:
    """The names that a DTD elsewhere would define are mostly HTML's."""
    reference = f"&{entity.name};"
    return " " if (text := html.unescape(reference)).endswith(";") else text


def _title(root: etree._Element) -> str:
    """The title nearest the root, unless it is one of many, as in a catalogue."""
    for depth in range(_TITLE_DEPTH):
        if titles := root.findall("*/" * depth + "{*}title"):
            return _running_text(titles[0]) if len(titles) == 1 else ""
    return ""
