"""EPUB 2 and 3: the chapters, in the order of reading."""

import posixpath
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from searchbot.extract.formats import converted_html
from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.package import open_package
from searchbot.extract.formats.readers import inner_file
from searchbot.extract.formats.xml_properties import DUBLIN_CORE
from searchbot.extract.formats.xml_tree import MAX_BYTES, local_name, parse_xml
from searchbot.extract.result import UnreadableError

_NAMES = {"creator": "author", "subject": "keywords", "rights": "copyright"}


def read(file: File, draft: Draft) -> None:
    archive = open_package(file.body)
    names = {name.lower(): name for name in archive.namelist()}  # books made on Windows mix up the letter case
    listed = _xml(archive, "META-INF/container.xml").iterfind(".//{*}rootfile")
    path = next((entry.get("full-path", "") for entry in listed), "")
    book = _xml(archive, names.get(path.lower(), path))
    draft.add_properties(
        (_NAMES.get(name := local_name(element.tag).lower(), name), element.text or "")
        for element in book.iter(f"{DUBLIN_CORE[0]}*")
    )
    chapters = _chapters(book, posixpath.dirname(path))
    if "META-INF/encryption.xml" in names.values():  # mostly it lists only fonts
        references = _xml(archive, "META-INF/encryption.xml").iter("{*}CipherReference")
        if {unquote(reference.get("URI", "")) for reference in references} & set(chapters):
            raise UnreadableError("it is locked by rights management")
    for chapter in chapters:
        if draft.full:
            return
        with inner_file(f"chapter {chapter[:100]}", draft) as inner:
            if chapter.lower() not in names:
                raise UnreadableError("it is missing from the archive")
            with archive.open(names[chapter.lower()]) as part:
                converted_html.read(file._replace(body=part.read(MAX_BYTES), content_type=""), inner)
        draft.links += [link for link in inner.links if "://" in link]  # the others lead to chapters


def _chapters(book: etree._Element, folder: str) -> list[str]:
    items = {
        item.get("id"): item for item in book.iter("{*}item") if not item.get("media-type", "").startswith("image/")
    }
    spine = [items[entry.get("idref")] for entry in book.iter("{*}itemref") if entry.get("idref") in items]
    paths = (posixpath.normpath(posixpath.join(folder, unquote(item.get("href", "")))) for item in spine)
    return list(dict.fromkeys(paths))


def _xml(archive: ZipFile, name: str) -> etree._Element:
    if name not in archive.namelist():
        raise UnreadableError("it is corrupt: its list of chapters is missing")
    with archive.open(name) as part:
        return parse_xml(part, Draft())
