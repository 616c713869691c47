"""What comes out of each format."""

import re
from io import BytesIO
from zipfile import ZipFile

import pytest
from PIL import Image
from pypdf import PdfWriter
from pypdf.annotations import FreeText, Link

from searchbot.extract.result import UnreadableError
from tests.formats.files import DOCUMENTS, IMAGES, SHEETS, SLIDES, TEXTS, edited, read, sample

EVERYWHERE = "quince unbroken Grüße яблоко μήλο 苹果园 leftcell rightcell"
WORDS = {
    **dict.fromkeys(TEXTS, "footnoted endnoted tabbed wrapped linked listed boxed letterhead smallprint"),
    **dict.fromkeys(SHEETS, "Harvest secondsheet 4711 9422 2024-09-30 commented closing"),
    **dict.fromkeys(SLIDES, "boxed linked spoken closing"),
}


def saved(writer):
    writer.write(result := BytesIO())
    return result.getvalue()


@pytest.mark.parametrize("name", DOCUMENTS)
def test_every_word_comes_out_whole_and_without_markup(name):
    content = read(name).content

    assert set(f"{EVERYWHERE} {WORDS[name]}".split()) <= set(re.findall(r"[\w-]+", content))
    assert not re.search(r"[<>{}\\|*&]|Slide \d", content)
    assert all(line and line.isprintable() for line in content.split("\n"))


@pytest.mark.parametrize("name", ["sample.doc", "sample.docx", "sample.odt", "sample.rtf"])
def test_comments_are_text_and_tracked_deletions_are_not(name):
    words = read(name).content.split()

    assert {"commented", "closing"} <= set(words)
    assert "retracted" not in words


@pytest.mark.parametrize("name", DOCUMENTS)
def test_properties_have_the_same_names_in_every_format(name):
    file = read(name)

    assert (file.title, file.untitled) == ("Orchard survey", False)
    assert (file.meta["author"], file.meta["subject"]) == (["Équipe du verger"], ["Fruit trees"])
    assert " ".join(file.meta["keywords"]) == "apples pears"
    if name != "sample.pdf":
        assert (file.meta["department"], file.meta["description"]) == (["Грядки"], ["What grows where"])
        assert (file.published, file.modified) == ("2024-03-05T10:00:00Z", "2025-06-07T11:30:00Z")


@pytest.mark.parametrize("name", ["sample.pdf", "sample.docx", "sample.odt", "sample.xml"])
def test_the_declared_language_is_kept(name):
    assert read(name).language == "en"


@pytest.mark.parametrize("name", [*TEXTS, *SLIDES])
def test_headings_and_links_are_found(name):
    file = read(name)

    assert (file.headings, file.links) == (["Pruning plan"], ["https://orchard.example/map"])


@pytest.mark.parametrize("title", ["Microsoft Word - x.doc", "Untitled", "PowerPoint Presentation", "a.indd", " "])
def test_a_title_that_a_program_made_up_is_no_title(title):
    file = read("a.docx", edited("sample.docx", "docProps/core.xml", b"Orchard survey", title.encode()))

    assert (file.title, file.untitled, "title" in file.meta) == ("Pruning plan", True, False)


def test_damaged_properties_do_not_cost_the_text():
    assert "quince" in read("a.odt", edited("sample.odt", "meta.xml", b"</dc:title>", b"<")).content


def test_a_pdf_gives_custom_properties_dates_comments_and_relative_links():
    writer = PdfWriter(clone_from=BytesIO(sample("sample.pdf")))
    writer.add_metadata({"/Department": "Грядки", "/ModDate": "D:20250607113000+02'00'"})
    writer.add_annotation(0, Link(rect=(0, 0, 9, 9), url="../next.pdf"))
    writer.add_annotation(0, FreeText(rect=(0, 0, 9, 9), text="remarked"))

    file = read("a.pdf", saved(writer))

    assert (file.meta["department"], file.modified) == (["Грядки"], "2025-06-07T09:30:00Z")
    assert "http://abc.example/next.pdf" in file.links
    assert "remarked" in file.content.split()


def test_a_locked_pdf_opens_with_any_of_the_passwords():
    file = read("locked.pdf", pdf_passwords=("wrong", "pear tree"))

    assert (file.title, file.content) == ("Orchard survey", read("sample.pdf").content)


def test_a_pdf_that_only_restricts_its_use_needs_no_password():
    assert "quince" in read("restricted.pdf").content


def test_a_scan_is_reported_unless_ocr_is_asked_for():
    assert read("scanned.pdf").not_indexable == "no text: a scanned PDF; set ocr: true to read it"
    assert "The quince is unbroken" in read("scanned.pdf", ocr_languages=("eng",)).content


def test_ocr_says_what_is_not_installed_and_leaves_pages_with_text_alone(monkeypatch, tmp_path):
    with pytest.raises(UnreadableError, match="lacks the language xyz"):
        read("scanned.pdf", ocr_languages=("xyz",))
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(UnreadableError, match="Tesseract, which is not installed"):
        read("scanned.pdf", ocr_languages=("eng",))
    assert "quince" in read("sample.pdf", ocr_languages=("eng",)).content


@pytest.mark.parametrize("name", IMAGES)
def test_an_image_gives_its_description_and_never_its_place(name):
    image = read(name)

    assert image.content == "Orchard survey\nThe quince, яблоко\napples, pears\nÉquipe du verger"
    assert (image.title, image.published[:10]) == ("Orchard survey", "2024-03-05")
    assert b"Hiddenham" in sample(name)
    assert set(image.meta) == {"title", "description", "keywords", "author", "created"}


def test_an_image_with_only_the_cameras_own_words_is_reported():
    exif = Image.Exif()
    exif[0x010E] = "OLYMPUS DIGITAL CAMERA   "
    Image.new("RGB", (8, 8)).save(picture := BytesIO(), "JPEG", exif=exif)

    assert read("a.jpg", picture.getvalue()).not_indexable.startswith("no text: the image has no title")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("sample.txt", "The quince is unbroken.\nSecond line"),
        ("sample.csv", 'tree note\nquince says "ripe"; soon'),
        ("sample.md", "Pruning plan\nThe quince is unbroken. See the map.\nleft\nright\ncode\n&\nfootnoted"),
        ("sample.xml", "Orchard survey\nNorth\nleft\nright\nThe quince is unbroken."),
        ("sample.rdf", "The quince\nOrchard survey\nRecords desk\n2024-03-05"),
    ],
)
def test_text_formats_lose_their_syntax(name, content):
    assert read(name).content == content


def test_markdown_and_rdf_have_properties():
    markdown, rdf = read("sample.md"), read("sample.rdf")

    assert (markdown.title, rdf.title) == ("Pruning plan", "Orchard survey")
    assert markdown.meta["author"] == rdf.meta["author"] == ["Records desk"]
    assert markdown.published == rdf.published == "2024-03-05T00:00:00Z"
    assert (markdown.meta["tags"], markdown.links) == (["apples", "pears"], ["http://abc.example/map"])


@pytest.mark.parametrize(
    ("encoding", "label"),
    [
        ("utf-8", ""),
        ("utf-8-sig", ""),
        ("utf-16", ""),
        ("cp1251", ""),
        ("utf-8", "iso-8859-1"),
        ("cp1251", "utf-8"),
        ("mac-cyrillic", "x-mac-cyrillic"),
        ("utf-16-le", "UTF-16LE"),
        ("cp1251", "nonsense"),
    ],
)
def test_plain_text_is_read_in_its_own_encoding(encoding, label):
    text = "Яблоки и груши созревают в нашем саду осенью."

    assert read("a.txt", text.encode(encoding), f"text/plain; charset={label}").content == text


def test_a_pdf_from_chromium_keeps_the_words_of_every_script_whole_and_in_order():
    assert read("scripts.pdf").content.split("\n") == sample("scripts.txt").decode().splitlines()


def test_the_cells_of_a_narrow_table_in_hindi_are_neither_split_nor_joined():
    assert read("narrow.pdf").content.split() == ["किताबें", "नदी", "पानी", "है"] * 8


def test_a_flat_opendocument_file_is_read_as_a_document():
    content = ZipFile(BytesIO(sample("sample.odt"))).read("content.xml").replace(b"document-content", b"document")

    words = read("a.fodt", content).content.split()

    assert ("unbroken." in words, "retracted" in words) == (True, False)
