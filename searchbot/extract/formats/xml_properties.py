"""Properties that are written in XML: those of Office and OpenDocument files, and XMP."""

from collections.abc import Iterator
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from searchbot.extract.formats.draft import Draft
from searchbot.extract.formats.xml_tree import local_name, parse_xml
from searchbot.extract.result import UnreadableError

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
DUBLIN_CORE = ("{http://purl.org/dc/elements/1.1/}", "{http://purl.org/dc/terms/}")

_SHARED = {name: name for name in ("title", "subject", "description", "language")}
_OFFICE = _SHARED | {
    **{name: name.lower() for name in ("keywords", "category", "created", "modified", "Company", "Manager")},
    "creator": "author",
    "lastModifiedBy": "last-modified-by",
    "contentStatus": "status",
    "Application": "generator",
}
_OPENDOCUMENT = _SHARED | {
    "initial-creator": "author",
    "creator": "last-modified-by",
    "keyword": "keywords",
    "creation-date": "created",
    "date": "modified",
    "generator": "generator",
}
# Only what is listed is read, which keeps out every way of writing a place.
_XMP = {
    **{DUBLIN_CORE[0] + name: name for name in ("title", "description", "language", "publisher")},
    DUBLIN_CORE[0] + "creator": "author",
    DUBLIN_CORE[0] + "subject": "keywords",
    DUBLIN_CORE[0] + "rights": "copyright",
    "{http://ns.adobe.com/pdf/1.3/}Keywords": "keywords",
    "{http://ns.adobe.com/photoshop/1.0/}Headline": "headline",
    "{http://ns.adobe.com/photoshop/1.0/}Credit": "credit",
    "{http://ns.adobe.com/photoshop/1.0/}DateCreated": "created",
    "{http://ns.adobe.com/xap/1.0/}CreateDate": "created",
    "{http://ns.adobe.com/xap/1.0/}ModifyDate": "modified",
}


def office_properties(archive: ZipFile) -> Iterator[tuple[str, str]]:
    for name in ("docProps/core.xml", "docProps/app.xml", "docProps/custom.xml"):
        for element in _part(archive, name):
            yield element.get("name") or _OFFICE.get(local_name(element.tag), ""), _text(element)


def opendocument_properties(archive: ZipFile) -> Iterator[tuple[str, str]]:
    for element in _part(archive, "meta.xml").iterfind("*/*"):
        custom_name = element.get("{urn:oasis:names:tc:opendocument:xmlns:meta:1.0}name")
        yield custom_name or _OPENDOCUMENT.get(local_name(element.tag), ""), _text(element)


def xmp_properties(packet: bytes) -> Iterator[tuple[str, str]]:
    # Deeper descriptions are about other things, such as the files that this one was made from.
    for graph in _parse(packet.rstrip(b"\0")).iter(f"{RDF}RDF"):
        for description in graph.iterchildren(f"{RDF}Description"):
            for attribute, value in description.items():
                yield _XMP.get(attribute, ""), value
            for element in description.iterchildren(*_XMP):
                for item in element.findall(f"*/{RDF}li") or [element]:
                    yield _XMP[str(element.tag)], item.text or ""


def _part(archive: ZipFile, name: str) -> etree._Element:
    if name not in archive.namelist():
        return etree.Element("missing")
    with archive.open(name) as part:
        return _parse(part.read(1_000_000))


def _parse(source: bytes) -> etree._Element:
    try:
        return parse_xml(BytesIO(source), Draft())
    except UnreadableError:  # damaged properties must not cost the text
        return etree.Element("damaged")


def _text(element: etree._Element) -> str:
    return "".join(element.itertext("*"))
