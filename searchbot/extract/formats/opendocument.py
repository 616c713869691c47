"""ODT, ODS and ODP. Repeated rows and cells are read once, so a sparse sheet costs nothing."""

import re
from collections.abc import Sequence
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.numbering import labelled
from searchbot.extract.formats.opendocument_lists import Lists
from searchbot.extract.formats.package import open_package
from searchbot.extract.formats.readers import inner_file
from searchbot.extract.formats.xml_properties import opendocument_properties
from searchbot.extract.formats.xml_tree import parse_xml
from searchbot.extract.result import UnreadableError

_TEXT, _TABLE, _DRAW, _SLIDES, _STYLE, _OFFICE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("text", "table", "drawing", "presentation", "style", "office")
)
_ADDRESS = "{http://www.w3.org/1999/xlink}href"
_HEADING = f"{_TEXT}h"
_PARAGRAPHS = (f"{_TEXT}p", _HEADING)
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}
_PAGE_FIELDS = {f"{_TEXT}{name}" for name in ("page-number", "page-count", "sheet-name", "date", "time")}
_PAGE_LABEL = re.compile(r"\W*(Page\W*)?")  # what is left of the footer that every spreadsheet has
_ASIDES = (f"{_TEXT}note", f"{_TEXT}ruby-text")


def read(file: File, draft: Draft) -> None:
    archive = open_package(file.body)
    names = archive.namelist()
    if "encrypted-package" in names or ("META-INF/manifest.xml" in names and _is_encrypted(archive)):
        raise UnreadableError("it is locked with a password")
    draft.add_properties(opendocument_properties(archive))
    content = _xml(archive, "content.xml", draft)
    styles = _xml(archive, "styles.xml", draft) if "styles.xml" in names else etree.Element("none")
    add_part(content, draft, styles.findall("{*}styles"))
    add_part(styles, draft)
    # Charts and embedded documents have a folder each.
    folders = (unquote(each.get(_ADDRESS, "")).lstrip("#./").rstrip("/") for each in content.iter(f"{_DRAW}object"))
    embedded = {f"{folder}/content.xml" for folder in folders}
    for name in dict.fromkeys(names):
        if name in embedded and not draft.full:
            with inner_file(name[:100], draft) as inner:
                add_part(_xml(archive, name, inner), inner)


def _xml(archive: ZipFile, name: str, draft: Draft) -> etree._Element:
    with archive.open(name) as part:
        return parse_xml(part, draft)


def _is_encrypted(archive: ZipFile) -> bool:
    with archive.open("META-INF/manifest.xml") as manifest:
        return b"encryption-data" in manifest.read(1_000_000)


def add_part(root: etree._Element, draft: Draft, shared_styles: Sequence[etree._Element] = ()) -> None:
    stylesheets = [*shared_styles, *root.iterfind("{*}styles"), *root.iterfind("{*}automatic-styles")]
    _clear_hidden_text(root, stylesheets)
    _clear_deleted_text(root)
    for number in root.findall(f"{{*}}body/{{*}}chart//*[@{_OFFICE}value-type='float']"):  # only its labels are words
        number.clear()
    for body in root.iterfind("{*}body"):
        _add_body(body, draft, Lists(stylesheets if body.find("{*}text") is not None else ()))
    # Master pages hold headers and footers, among prompts and page numbers.
    for master in root.iterfind("{*}master-styles/*"):
        for unseen in list(filter(_is_unseen, master.iter("{*}*"))):
            unseen.clear(keep_tail=True)
        for paragraph in master.iter(*_PARAGRAPHS):
            if not _PAGE_LABEL.fullmatch(text := _sentence(paragraph)):
                draft.add_aside(text)


def _clear_deleted_text(root: etree._Element) -> None:
    """It is in the list of changes, or else still in its place, between two marks."""
    deletions, open_deletions = set(), set()
    for changes in list(root.iter(f"{_TEXT}tracked-changes", f"{_TABLE}tracked-changes")):
        deletions |= {region.get(f"{_TEXT}id") for region in changes.iterfind(f"*[{_TEXT}deletion]")}
        changes.clear()
    for event, element in etree.iterwalk(root, ("start", "end")) if deletions else ():
        if (change := element.get(f"{_TEXT}change-id", "")) in deletions:
            if element.tag == f"{_TEXT}change-start":
                open_deletions.add(change)
            else:
                open_deletions.discard(change)
        if open_deletions and event == "start":
            element.text = None
        elif open_deletions:
            element.tail = None


def _clear_hidden_text(root: etree._Element, stylesheets: list[etree._Element]) -> None:
    hiding = f"*/{_STYLE}text-properties[@{_TEXT}display='none']/.."
    names = {style.get(f"{_STYLE}name", "") for sheet in stylesheets for style in sheet.iterfind(hiding)}
    kinds = (f"{_TEXT}section", *((f"{_TEXT}span", *_PARAGRAPHS) if names else ()))
    for element in list(root.iter(*kinds)):
        if element.get(f"{_TEXT}style-name") in names or element.get(f"{_TEXT}display") == "none":
            element.clear(keep_tail=True)


def _is_unseen(element: etree._Element) -> bool:
    is_prompt = element.get(f"{_SLIDES}class") not in (None, "header", "footer")
    return is_prompt or element.tag in _PAGE_FIELDS or element.get(f"{_STYLE}display") == "false"


def _add_body(root: etree._Element, draft: Draft, lists: Lists) -> None:
    has_sheets, first_slide = root.find("{*}spreadsheet") is not None, root.find(f"*/{_DRAW}page")
    for footer in root.iter(f"{_SLIDES}header-decl", f"{_SLIDES}footer-decl"):
        draft.add_aside(footer.text or "")
    for element in root.iter(*_PARAGRAPHS, f"{_TABLE}table", f"{_DRAW}frame", f"{_TEXT}a"):
        if draft.full:
            return
        if element.tag in _PARAGRAPHS:
            draft.add_text(labelled(lists.next_label(element), text := _sentence(element)))
            if element.tag == _HEADING:
                level = element.get(f"{_TEXT}outline-level", "1")
                draft.add_heading(text, int(level) if re.fullmatch("[0-9]", level) else None)
            elif element.get(f"{_TEXT}style-name") == "Title":
                draft.add_heading(text, 0)
        elif element.get(f"{_SLIDES}class") == "title":
            title = " ".join(map(_sentence, element.iter(*_PARAGRAPHS)))
            draft.add_heading(title, 1 if element.getparent() is first_slide else None)
        elif element.tag == f"{_TEXT}a":
            # A relative link starts inside the archive.
            draft.links.append(element.get(_ADDRESS, "").removeprefix("../"))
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
