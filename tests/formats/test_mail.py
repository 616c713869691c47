"""Mail, saved pages and books, and the files inside them."""

from base64 import encodebytes
from email.header import Header
from email.message import EmailMessage
from io import BytesIO

import pytest
from pypdf import PdfWriter

from searchbot.extract.result import MAX_TEXT_LENGTH, UnreadableError
from tests.formats.files import DOCUMENTS, read, sample, zip_bomb
from tests.formats.samples.built import book, mail, mailbox, outlook_message

SENDER = "Équipe du verger <trees@abc.example>"


@pytest.mark.parametrize("name", ["sample.eml", "sample.msg"])
def test_a_message_gives_subject_sender_date_and_body(name):
    file = read(name)

    assert (file.title, file.meta["author"], file.published) == ("Orchard survey", [SENDER], "2024-03-05T10:00:00Z")
    assert file.content.count("The quince, яблоко") == 1
    assert "unseen" not in repr(file)
    assert (file.links, file.unread) == ([], [])


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b"\r\n"])
def test_mail_is_known_by_its_content_however_it_was_saved(start):
    file = read("get", start + sample("sample.eml").replace(b"\n", b"\r\n"), "text/plain")

    assert file.content == f"Orchard survey\n{SENDER}\nRecords <r@x>\nThe quince, яблоко"


def test_a_memo_is_not_taken_for_mail():
    assert read("a.txt", b"From: me\nRoom: 7\n\nWords").content == "From: me\nRoom: 7\nWords"


@pytest.mark.parametrize("name", DOCUMENTS)
def test_an_attachment_is_read_like_the_file_itself(name):
    text = read(name).content

    assert read("a.eml", bytes(mail(attachments=[("Grüße", sample(name))]))).content.endswith(f"Grüße\n{text}")
    assert text in read("a.msg", outlook_message(sample(name))).content


def test_attached_messages_are_read():
    assert read("sample.msg").content.endswith("notes\nAttached words\nForwarded\nRich body")
    assert read("a.eml", bytes(mail(attachments=[("", mail("Inner", "Deep"))]))).content.endswith("Deep")


def test_an_attached_message_in_base64_is_decoded():
    header = b"Subject: Outer\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"

    assert read("a.eml", header + encodebytes(sample("sample.eml"))).content == f"Outer\n{read('sample.eml').content}"


@pytest.mark.parametrize("charset", ["iso-2022-jp", "utf-8", "gb2312"])
def test_a_subject_of_several_lines_is_whole(charset):
    subject = "年次の会合" * 12

    assert read("a.eml", f"Subject: {Header(subject, charset).encode()}\n\nBody".encode()).title == subject


@pytest.mark.parametrize(
    ("plain", "lines"),
    [
        ("See it online at https://abc.example/a-long-address-for-tracking", ["See it online today"]),
        (
            "The whole letter stands only in the text",
            ["See it online today", "The whole letter stands only in the text"],
        ),
    ],
)
def test_the_plain_form_of_a_message_is_read_too_if_it_says_more(plain, lines):
    message = EmailMessage()
    message.set_content(plain)
    message.add_alternative("<p>See it online today", subtype="html")

    assert read("a.eml", bytes(message)).content.split("\n") == lines


def test_a_bad_attachment_costs_only_itself_and_is_named_with_its_cause():
    attachments = {
        "a.pdf": sample("locked.pdf"),
        "b.docx": zip_bomb(),
        "c": bytes(range(256)),
        "d.rtf": sample("sample.rtf"),
    }

    file = read(
        "a.eml",
        bytes(mail(attachments=[*attachments.items(), ("e.txt", b"Last")])),
        types={"eml", "pdf", "docx", "txt"},
    )

    assert file.content.endswith("яблоко\na.pdf\nb.docx\nc\nd.rtf\ne.txt\nLast")
    assert file.unread == [
        "attachment a.pdf: it is locked with a password; add it to pdf_passwords",
        "attachment b.docx: it expands to 25 MB, like a ZIP bomb",
        "attachment c: file type: application/octet-stream",
        "attachment d.rtf: file type: .rtf is not in file_types",
    ]


def test_attachments_share_the_limit_of_text_and_do_not_nest_without_end():
    long = read("a.eml", bytes(mail(attachments=[("a.txt", b"quay quay quay\n" * 40_000)] * 3)))
    message = mail(body="innermost")
    for _ in range(11):
        message = mail(attachments=[("", message)])
    deep = read("a.eml", bytes(message))

    assert (long.cut, len(long.content) // 1000) == (True, MAX_TEXT_LENGTH // 1000)
    assert ("innermost" in deep.content, deep.unread[0][-24:]) == (False, "nested more than 10 deep")


def test_a_mailbox_is_one_document_with_a_heading_for_each_message():
    plain = b"Subject: Second\n\nFrom here on\nNote: one\n>From there\n"

    file = read("archive.txt", mailbox(mail(), plain))

    assert (file.title, file.headings) == ("", ["Orchard survey", "Second"])
    assert file.content.endswith("Second\nFrom here on\nNote: one\nFrom there")


def test_a_saved_page_gives_its_text_even_under_the_name_of_a_word_file():
    file = read("export.doc", sample("sample.mhtml"), "application/msword")

    assert (file.title, file.content) == ("Orchard survey", "Pruning plan\nThe quince, яблоко")


def test_a_message_that_is_cut_short_or_encrypted_says_so():
    encrypted = b"Subject: Secret\nContent-Type: application/pkcs7-mime\n\nMIAGCSqGSIb3"

    assert read("a.eml", sample("sample.eml")[:-60]).unread == ["it is cut short"]
    assert "encrypted" in read("a.eml", encrypted).unread[0]


def test_a_book_is_read_in_the_order_of_its_chapters():
    file = read("sample.epub")

    assert (file.title, file.meta["author"], file.links) == ("Orchard survey", ["Records desk"], [])
    assert file.content == "Pruning plan\nThe quince again"
    assert read("a.epub", book({"z.xhtml": None})).unread == ["chapter z.xhtml: it is missing from the archive"]
    with pytest.raises(UnreadableError, match="rights management"):
        read("a.epub", book({"META-INF/encryption.xml": '<a><CipherReference URI="z.xhtml"/></a>'}))


def test_a_pdf_gives_its_attachments_and_names_its_unread_scans():
    writer = PdfWriter(clone_from=BytesIO(sample("sample.pdf")))
    writer.append(BytesIO(sample("scanned.pdf")))
    writer.add_attachment("notes.txt", b"Attached words")
    writer.write(body := BytesIO())

    file = read("a.pdf", body.getvalue())

    assert file.content.endswith("notes.txt\nAttached words")
    assert file.unread == [f"1 of its {len(writer.pages)} pages show only a picture; set ocr: true to read them"]


def test_encoded_and_binary_data_are_never_text():
    encoded = read("a.txt", b"Before\n" + (b"UXVpbmNl" * 9 + b"\n") * 9 + b"UQ==\n\nAfter")
    binary = read("a.txt", b"Words\n" * 1000 + bytes(range(256)) * 9)

    assert encoded.content == "Before\nAfter"
    assert (set(binary.content.split()), binary.unread) == ({"Words"}, ["binary data follows its text"])
