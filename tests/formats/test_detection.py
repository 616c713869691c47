"""What a file is taken for, and which are refused."""

import gzip
import subprocess
import sys
from io import BytesIO
from zipfile import ZipFile

import pytest
from pydantic import ValidationError

from searchbot.profile.options.model import Options
from searchbot.rules.pages.file_types import BY_EXTENSION, FILE_TYPES, FileRules
from tests.formats.files import DOCUMENTS, EVERY_FORMAT, read, sample

WEB = "http://abc.example/"


def true_type(name):
    return FILE_TYPES[BY_EXTENSION[name.rpartition(".")[2]]].media_type


@pytest.mark.parametrize("name", [*DOCUMENTS, "xmp.jpg", "xmp.tif", "sample.xml"])
def test_neither_a_wrong_header_nor_a_wrong_name_fools_it(name):
    disguises = {"a.html": "text/html", "a.pdf": "application/pdf", "get": "application/zip", "a.txt": "text/plain"}

    assert {read(alias, sample(name), header).media_type for alias, header in disguises.items()} == {true_type(name)}


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_every_format_is_read_from_a_folder_by_default(name):
    rules, url = FileRules(), f"file:///{name}"
    file = read(name, base="file:///", web_images=False)

    assert (file.media_type, "quince" in file.content) == (true_type(name), True)
    assert (rules.refusal_by_url(url), rules.refusal_by_header(url, "")) == (None, None)
    assert not rules.refusal_by_content(url, file.media_type)


@pytest.mark.parametrize(
    ("name", "header", "body", "expected"),
    [
        ("a.pdf", "application/pdf", b"\n<!-- x -->\n<!DOCTYPE html><p>Sign in", "text/html"),
        ("a.pdf", "application/pdf", b"<h1>Not found</h1>", "text/html"),
        ("a.doc", "application/msword", "<html><p>Saved as a page".encode("utf-16"), "text/html"),
        ("a", "text/html", b"Only words", "text/html"),
        ("a", "text/html", b"<title>%PDF-1.7 explained</title>", "text/html"),
        ("a", "text/html", b"<my-app>Words</my-app>", "text/html"),
        ("a", "text/xml", b'<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"/>', "text/html"),
        ("Node.js", "text/html", b"<p>A page about it</p>", "text/html"),
        ("a", "text/html", b"Warning: on line 3\n" + sample("sample.pdf"), "application/pdf"),
        ("a.md", "text/plain", b'<p align="center">Logo</p>\n\n# Title', "text/markdown"),
        ("a.md", "text/html", b"# Title", "text/markdown"),
        ("a.xls", "application/vnd.ms-excel", b"tree\tcount\n", "text/csv"),
        ("README", "", b"Only words", "text/plain"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_text_is_told_apart(name, header, body, expected):
    assert read(name, body, header).media_type == expected


def archive():
    with ZipFile(result := BytesIO(), "w") as target:
        target.writestr("a.txt", "words")
    return result.getvalue()


@pytest.mark.parametrize(
    ("name", "header", "body"),
    [
        ("a.js", "text/plain", b"let words = 1"),
        ("a.js.map", "application/octet-stream", b'{"version": 3}'),
        ("api", "text/plain", b'[{"id": 1}]'),
        ("logo", "text/xml", b'<?xml version="1.0"?><svg><text>Logo</text></svg>'),
        ("key", "", b"-----BEGIN EXAMPLE-----\n"),
        ("get", "text/html", gzip.compress(b"words", mtime=0)),
        ("get", "application/zip", archive()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_document_is_refused_for_its_type(name, header, body):
    file = read(name, body, header)

    assert file.not_indexable == f"file type: {FileRules().refusal_by_content(WEB + name, file.media_type)}"
    assert not file.content


@pytest.mark.parametrize(
    "header", ["video/mp4", "image/png", "image/jpeg", "text/css", "application/x-javascript", "application/ld+json"]
)
def test_other_types_stop_at_the_headers_unless_the_name_promises_a_document(header):
    assert FileRules().refusal_by_header(f"{WEB}get", f"{header}; charset=utf-8").startswith(header)
    assert FileRules().refusal_by_header(f"{WEB}a.PDF?v=1.2", header) is None


@pytest.mark.parametrize("header", ["", "application/octet-stream", "application/zip", "application/x-download"])
def test_a_vague_header_stops_nothing(header):
    assert FileRules().refusal_by_header(f"{WEB}get", header) is None


def test_images_come_from_the_web_only_on_request():
    assert FileRules().refusal_by_url(f"{WEB}a.JPG") == ".jpg needs web_images: true"
    assert read("get", sample("xmp.jpg"), web_images=False).not_indexable.endswith("needs web_images: true")
    assert Options(web_images=True).file_rules().refusal_by_url(f"{WEB}a.JPG") is None


def test_file_types_limits_what_is_indexed_but_pages_are_still_fetched():
    rules = Options(file_types=[".PDF", "markdown"]).file_rules()

    assert [rules.refusal_by_url(WEB + name) for name in ("a.pdf", "a.md", "a.html", "a.docx")] == [
        *[None] * 3,
        ".docx is not in file_types",
    ]
    assert rules.refusal_by_header(WEB, "text/html") is None
    assert rules.refusal_by_content(WEB, "text/html") == "text/html is not in file_types"
    with pytest.raises(ValidationError, match="reads no such type"):
        Options(file_types=["mp3"])


def test_each_key_changes_the_meaning_and_passwords_show_nowhere():
    keys = [{}, {"ocr": True}, {"ocr": True, "ocr_languages": "deu"}, {"web_images": True}, {"file_types": "pdf"}]
    options = [Options(**values) for values in [*keys, {"pdf_passwords": "pear tree"}]]
    rules = [each.file_rules() for each in options]
    meanings = {each.meaning() for each in rules}

    assert len(meanings) == len(options)
    assert "pear tree" not in repr((options, rules, meanings))


def test_a_page_loads_no_format_library():
    program = """
import sys
from searchbot.extract.page import extract_by_type
from searchbot.rules.pages.regions import TextRules
extract_by_type(b"<!doctype html><p>Words", "text/html", "http://abc.example/", TextRules(boilerplate="off"))
print(*{"PIL", "office_oxide", "olefile", "pypdf", "pypdfium2", "pyromark"} & set(sys.modules))
"""

    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""
