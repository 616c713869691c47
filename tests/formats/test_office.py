"""The less common ways in which Office files hold their text."""

import struct
import zlib
from io import BytesIO
from zipfile import ZipFile

import pytest
from olefile import OleFileIO

from searchbot.extract.result import UnreadableError
from tests.formats.files import edited, read, sample
from tests.formats.samples import built

RUBY = r"EQ \* jc2 \o\ad(\s\up 9(とうきょう),東京)"


def with_part(name, listing, kind, target, content):
    relationship = f'<Relationship Id="new" Type="http://x/{kind}" Target="/{target}"/></Relationships>'
    body = BytesIO(edited(name, listing, b"</Relationships>", relationship.encode()))
    with ZipFile(body, "a") as archive:
        archive.writestr(target, content)
    return read(name, body.getvalue())


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"Before {\b\*\cs7 slipway} after", "Before slipway after"),
        (r"a{\*\unknown gone}{\pict\bin2 }}}{\v gone}{\deleted gone}b\~c\-d \{e\}", "ab cd {e}"),
        (r"{\fonttbl{\f1\fcharset204 A;}{\f2\fcharset128 B;}}\'e9{\f1\'ff}{\f2\'93\'8c}", "éя東"),
        (r"\uc2\u1103\'3f?x{\uc0\u-10240\u-8398}\u233??", "яx𐌲é"),
        (r"{\upr{old}{\*\ud{new}}}", "new"),
        (r"one{\footnote note} two\cell three", "one two\nthree\nnote"),
        (r"{\field{\*\fldinst EQ \\o\\ad(\\s\\up 9(reading),base)}}", "base\nreading"),
        (r"a{\shp{\*\shpinst{\sp{\sn fillColor}{\sv 7}}{\sp{\sn gtextUNICODE}{\sv Word art}}}}", "a\nWord art"),
    ],
)
def test_rtf_shows_what_word_shows(source, text):
    assert read("a.rtf", rb"{\rtf1\ansi %b}" % source.encode()).content == text


@pytest.mark.parametrize(
    "runs",
    [
        "<w:r><w:ruby><w:rt><w:t>とうきょう</w:t></w:rt><w:rubyBase><w:t>東京</w:t></w:rubyBase></w:ruby></w:r>",
        f'<w:fldChar w:fldCharType="begin"/><w:instrText>{RUBY}</w:instrText><w:fldChar w:fldCharType="end"/>',
    ],
)
def test_ruby_stays_out_of_its_word_and_hidden_text_out_of_the_index(runs):
    hidden = "<w:r><w:rPr><w:vanish/></w:rPr><w:t>gone</w:t></w:r>"
    paragraph = f"<w:p>{runs}{hidden}<w:r><w:t>都</w:t></w:r></w:p><w:tbl>"

    lines = read("a.docx", edited("sample.docx", "word/document.xml", b"<w:tbl>", paragraph.encode())).content.split()

    assert {"東京都", "とうきょう"} <= set(lines)


@pytest.mark.parametrize(
    ("kind", "target", "content"),
    [
        ("diagramData", "d.xml", "<data><t><p><r><t>Found words</t></r></p></t></data>"),
        ("chart", "c.xml", "<c><strCache><v>Found words</v></strCache><numCache><v>1</v></numCache></c>"),
        ("aFChunk", "a.html", "<html><p>Found words"),
        ("image", "i.emf", built.picture_with_text(("Fou", 5, 5), ("nd", 35, 5), ("words", 70, 5))),
    ],
    ids=["SmartArt", "chart", "imported page", "picture"],
)
def test_related_parts_are_read(kind, target, content):
    document = with_part("sample.docx", "word/_rels/document.xml.rels", kind, target, content)
    slides = with_part("sample.pptx", "ppt/slides/_rels/slide1.xml.rels", kind, target, content)

    assert "Found words" in set(document.content.split("\n")) & set(slides.content.split("\n"))


@pytest.mark.parametrize("name", ["lists.doc", "lists.docx", "lists.odt"])
def test_lists_and_headings_have_their_numbers_and_hidden_text_is_left_out(name):
    file = read(name)
    last = "Article 3. plums" if name == "lists.doc" else "Article 1. plums"  # LibreOffice saves no restart in DOC

    assert file.content.split("\n")[:10] == [
        *("Part XIV Pruning plan", "Article 1. apples", "1.a) early", "1.b) late", "bullet", "between"),
        *("Article 2. pears", "2.a) hard", "Part XV Pruning plan", last),
    ]
    assert file.headings == ["Pruning plan"] * 2


@pytest.mark.parametrize(("footer", "is_read"), [("Harbour board", True), ("Footer", False), ("&lt;footer&gt;", False)])
def test_a_masters_footer_is_read_unless_it_is_a_prompt(footer, is_read):
    shape = f'<p:sp><p:nvSpPr><p:nvPr><p:ph type="ftr"/></p:nvPr></p:nvSpPr><a:p><a:t>{footer}</a:t></a:p></p:sp>'
    body = edited("sample.pptx", "ppt/slideMasters/slideMaster1.xml", b"</p:spTree>", f"{shape}</p:spTree>".encode())

    added = read("a.pptx", body).content.removeprefix(read("sample.pptx").content)

    assert added.strip() == footer * is_read


def test_a_tracked_deletion_that_is_still_in_its_place_is_left_out():
    region = '<t:changed-region t:id="{}"><t:{}/></t:changed-region>'
    changes = region.format("a", "deletion") + region.format("b", "insertion")
    start, end = '<t:change-start t:change-id="{}"/>'.format, '<t:change-end t:change-id="{}"/>'.format
    text = f"<t:p>one {start('a')}gone <t:span>gone</t:span></t:p><t:p>gone{end('a')}{start('b')}two{end('b')}</t:p>"
    body = f'<body xmlns:t="urn:oasis:names:tc:opendocument:xmlns:text:1.0"><t:tracked-changes>{changes}'
    body += f"</t:tracked-changes>{text}</body><office:body>"

    file = read("a.odt", edited("lists.odt", "content.xml", b"<office:body>", body.encode()))

    assert file.content.startswith("one\ntwo\nPart XIV")


def test_damaged_rules_for_numbers_cost_only_the_numbers():
    assert "\napples\n" in read("a.docx", edited("lists.docx", "word/numbering.xml", b"<w:lvl ", b"<")).content


@pytest.mark.parametrize("name", ["sample.odt", "sample.ods", "sample.odp"])
def test_the_labels_of_an_opendocument_chart_are_read(name):
    body = BytesIO(
        edited(name, "content.xml", b"</office:body>", b'<draw:object xlink:href="./Object 1"/></office:body>')
    )
    with ZipFile(body, "a") as archive:
        start = archive.read("content.xml").partition(b"<office:body>")[0]
        cells = (
            b'<text:p>Yield</text:p><table:table-cell office:value-type="float"><text:p>7</text:p></table:table-cell>'
        )
        chart = b"<office:body><office:chart>%b</office:chart></office:body></office:document-content>" % cells
        archive.writestr("Object 1/content.xml", start + chart)

    assert set(read(name, body.getvalue()).content.split()) - set(read(name).content.split()) == {"Yield"}


def test_the_words_of_a_picture_in_a_doc_file_are_read():
    picture = bytes(50) + zlib.compress(built.picture_with_text(("Embedded sheet", 5, 5)))
    with OleFileIO(BytesIO(sample("lists.doc"))) as container:
        streams = {name: container.openstream(name).read() for name in ("WordDocument", "1Table")}
    streams["Data"] = bytes(69) + struct.pack("<HHI", 0x3D40, 0xF01A, len(picture)) + picture

    assert read("a.doc", built.compound_file(streams)).content.endswith("Embedded sheet")


def test_a_damaged_part_costs_only_itself():
    file = with_part("sample.docx", "word/_rels/document.xml.rels", "chart", "c.xml", "<c>")

    assert ("quince" in file.content, file.unread[0][:33]) == (True, "c.xml: its XML is not well-formed")


@pytest.mark.parametrize("language", [0x419, 0x409])
def test_word_95_is_read_in_its_code_page(language):
    text = "Яблоки и груши созревают в нашем саду осенью."

    assert read("a.doc", built.word_95(text.encode("cp1251"), language)).content == text


def test_slides_give_the_text_of_their_outline_as_last_saved():
    file = read("a.ppt", built.slides_with_outline())

    assert (file.title, file.content) == ("Pruning plan", "Pruning plan\nThe quince")


@pytest.mark.parametrize("version", [3, 5])
def test_old_workbooks_are_read(version):
    assert read("a.xls", built.old_workbook(version)).content.endswith("яблоко 4711")


def test_a_format_that_is_too_old_is_not_called_corrupt():
    with pytest.raises(UnreadableError, match="older than Word 6"):
        read("a.doc", b"\xdb\xa5\x2d\0" + bytes(500))


@pytest.mark.parametrize("name", ["sample.doc", "sample.docx", "sample.odt", "sample.rtf", "sample.pptx", "sample.odp"])
def test_the_first_top_heading_stands_in_for_a_title(name):
    part = {"x": "docProps/core.xml", "t": "meta.xml", "p": "meta.xml"}.get(name[-1])
    body = edited(name, part, b"Orchard survey", b"") if part else sample(name).replace(b"Orchard survey", b" " * 14)

    file = read(name, body)

    assert (file.title, file.untitled) == ("Pruning plan", True)
