"""Files that are corrupt, locked, oversized or expand without end."""

import random
import re
from contextlib import suppress
from io import BytesIO

import msgspec
import pytest
from pypdf import PdfWriter

from searchbot.extract.formats import xml_tree
from searchbot.extract.formats.office import excel
from searchbot.extract.result import MAX_TEXT_LENGTH, UnreadableError
from tests.formats.files import DOCUMENTS, EVERY_FORMAT, edited, entity_bomb, read, sample, zip_bomb
from tests.formats.samples import built

SHEET = "xl/worksheets/sheet1.xml"


def with_rows(rows):
    return edited("sample.xlsx", SHEET, b"</sheetData>", b"".join(rows) + b"</sheetData>")


@pytest.mark.parametrize("extension", ["pdf", "doc", "docx", "xls"])
def test_a_locked_file_says_so(extension):
    with pytest.raises(UnreadableError, match=r"^it is locked with a password"):
        read(f"locked.{extension}", pdf_passwords=("wrong",))


def test_an_opendocument_file_is_locked_when_its_manifest_says_so():
    entry = b'<manifest:file-entry manifest:full-path="content.xml"><manifest:encryption-data/></manifest:file-entry>'
    end = b"</manifest:manifest>"

    with pytest.raises(UnreadableError, match="locked with a password"):
        read("a.odt", edited("sample.odt", "META-INF/manifest.xml", end, entry + end))


@pytest.mark.parametrize("name", [*DOCUMENTS, "sample.xml"])
def test_half_a_file_is_unreadable_rather_than_half_a_text(name):
    body = sample(name)

    with pytest.raises(UnreadableError):
        read(name, body[: len(body) // 2])


@pytest.mark.parametrize("body", [b"", b"Access denied", bytes(range(256))], ids=["empty", "words", "noise"])
def test_a_document_that_is_none_is_corrupt(body):
    with pytest.raises(UnreadableError, match="its content is not PDF"):
        read("a.pdf", body, "application/pdf")


@pytest.mark.parametrize(("name", "part"), [("sample.docx", "word/document.xml"), ("sample.odt", "content.xml")])
def test_a_zip_bomb_is_refused(name, part):
    with pytest.raises(UnreadableError, match="expands to 25 MB"):
        read(name, zip_bomb(name, part))


def test_a_workbook_with_too_much_xml_is_refused(monkeypatch):
    monkeypatch.setattr(excel, "MAX_XML_BYTES", 5000)

    with pytest.raises(UnreadableError, match="expands to more than"):
        read("sample.xlsx")


def test_entities_that_multiply_are_refused():
    with pytest.raises(UnreadableError, match="entities expand without end"):
        read("a.xml", entity_bomb())


def test_no_external_entity_or_dtd_is_fetched(serve, tmp_path):
    site, private = serve({}), tmp_path / "private.txt"
    private.write_text("confidential")
    entities = f'<!ENTITY local SYSTEM "{private.as_uri()}"><!ENTITY remote SYSTEM "{site.url}/entity">'
    body = f'<!DOCTYPE book SYSTEM "{site.url}/book.dtd" [{entities}]><book>caf&eacute; &local;&remote;open</book>'

    assert read("a.xml", body.encode()).content == "café open"
    assert not site.hits


def test_a_cell_in_the_far_corner_of_a_sheet_is_read():
    xlsx = with_rows([b'<row r="1048576"><c r="XFD1048576"><v>271828</v></c></row>'])
    cell = b'<table:table-cell table:number-columns-repeated="16000"><text:p>271828</text:p></table:table-cell>'
    row = b'<table:table-row table:number-rows-repeated="1000000">%b</table:table-row></table:table>' % cell
    ods = edited("sample.ods", "content.xml", b"</table:table>", row)

    assert read("a.xlsx", xlsx).content.count("271828") == read("a.ods", ods).content.count("271828") == 1


def test_a_sheet_of_endless_empty_cells_is_refused():
    body = with_rows(b'<row r="%d"><c r="XFD%d"><v>7</v></c></row>' % (n, n) for n in range(5, 20_000))

    with pytest.raises(UnreadableError, match="empty cells"):
        read("a.xlsx", body)


def test_only_the_first_rows_of_a_very_long_sheet_are_read(monkeypatch):
    monkeypatch.setattr(excel, "MAX_BYTES", 50_000)

    file = read("a.xlsx", with_rows(b'<row r="%d"><c><v>%d</v></c></row>' % (n, n) for n in range(5, 9000)))

    assert (file.cut, "\n900\n" in file.content, "8999" in file.content) == (True, True, False)


def test_only_the_beginning_of_very_long_xml_is_read(monkeypatch):
    monkeypatch.setattr(xml_tree, "MAX_BYTES", 50_000)

    file = read("a.xml", b"<a><b>first</b>%b<b>last</b></a>" % (b" " * 2_000_000))

    assert (file.cut, file.content) == (True, "first")


def test_the_beginning_of_one_very_long_xml_text_is_read():
    file = read("a.xml", b"<a>%b</a>" % (b"quay " * 2_500_000))

    assert (file.cut, file.content[:9]) == (True, "quay quay")


def test_only_the_first_texts_of_a_very_large_workbook_are_read(monkeypatch):
    monkeypatch.setattr(xml_tree, "MAX_BYTES", 50_000)
    monkeypatch.setattr(excel, "MAX_BYTES", 50_000)
    monkeypatch.setattr(excel, "MAX_XML_BYTES", 2_000_000)
    texts = b"<si><t>unused</t></si>" * 200_000

    file = read("a.xlsx", edited("sample.xlsx", "xl/sharedStrings.xml", b"</sst>", texts + b"</sst>"))

    assert (file.cut, file.content) == (True, read("sample.xlsx").content)


def test_only_the_beginning_of_a_very_long_docx_is_read(monkeypatch):
    monkeypatch.setattr(xml_tree, "MAX_BYTES", 50_000)

    file = read("a.docx", edited("sample.docx", "word/document.xml", b"<w:tbl>", b" " * 2_000_000 + b"<w:tbl>"))

    assert (file.cut, "quince" in file.content, "leftcell" in file.content) == (True, True, False)


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.md"])
def test_reading_stops_soon_after_the_limit_of_the_index(name):
    file = read(name, ("яблоко " * 50 + "\n\n").encode() * 8000)

    assert file.cut
    assert MAX_TEXT_LENGTH <= len(file.content) < MAX_TEXT_LENGTH + 1000
    assert file.content.startswith("яблоко яблоко")


@pytest.mark.parametrize("name", [*EVERY_FORMAT, "lists.doc"])
def test_a_damaged_file_gives_clean_text_or_a_cause(name):
    chance, original = random.Random(name), sample(name)
    for _ in range(30):
        body = bytearray(original[: chance.randrange(1, len(original))] if chance.random() < 0.3 else original)
        for _ in range(chance.choice([0, 1, 5, 50])):
            body[chance.randrange(len(body))] = chance.randrange(256)
        with suppress(UnreadableError):
            file = read(name, bytes(body))
            assert file.content or file.not_indexable or file.media_type == "text/html"
            assert not any(character < " " for character in file.content.replace("\n", ""))
            msgspec.msgpack.encode(file)  # as the worker must


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("a.xls", built.compound_file({"Workbook": b"", "Other": b"x"}), "its workbook is empty"),
        ("a.epub", built.book({"book/a.opf": None}), "its list of chapters is missing"),
        ("a.ppt", built.compound_file({"PowerPoint Document": bytes(9)}), "its list of slides is missing"),
        ("a.rtf", b"{\\rtf1 " + b"{" * 20_000, "nested more than 1,000 deep"),
    ],
    ids=["xls", "epub", "ppt", "rtf"],
)
def test_damage_is_named_in_plain_words(name, body, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(name, body)


def test_text_after_many_stray_closing_braces_is_read():
    assert read("a.rtf", rb"{\rtf1 first%b\par last\par}" % (b"}" * 50_000)).content == "first\nlast"


def test_a_damaged_page_of_a_pdf_costs_only_itself():
    writer = PdfWriter(clone_from=BytesIO(sample("scripts.pdf")))
    writer.add_blank_page()
    writer.write(body := BytesIO())

    file = read("a.pdf", re.sub(rb"(/Kids \[ \d+ 0 R )\d+ 0", rb"\g<1>999 0", body.getvalue()))

    assert (file.content, file.unread) == (read("scripts.pdf").content, ["page 2 is damaged"])
