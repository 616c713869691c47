"""Samples that no free program can save, built from their specifications."""

import struct
from email.message import EmailMessage
from io import BytesIO
from zipfile import ZipFile

from compressed_rtf import compress

END, FREE = 0xFFFFFFFE, 0xFFFFFFFF


def compound_file(tree):
    """A dict is a folder, and bytes are a stream."""
    sectors, small, table, small_table, entries = bytearray(), bytearray(), [], [], []

    def store(content, area=sectors, chain=table, size=512):
        first, count = len(chain), -(-len(content) // size)
        area += content.ljust(count * size, b"\0")
        chain += [*range(first + 1, first + count), END][:count]
        return first if count else END

    def add(folder):
        following = FREE
        for name, value in folder.items():
            if isinstance(value, dict):
                entries.append((name, 1, following, add(value), 0, 0))
            else:
                first = store(value) if len(value) >= 4096 else store(value, small, small_table, 64)
                entries.append((name, 2, following, FREE, first, len(value)))
            following = len(entries)
        return following

    def packed(numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers) + b"\xff" * (-4 * len(numbers) % 512)

    root = ("Root Entry", 5, FREE, add(tree), store(bytes(small)), len(small))
    directory = b"".join(
        struct.pack("<64sHBBIII36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, FREE, *rest)
        for name, kind, *rest in [root, *entries]
    )
    small_start, directory_start = store(packed(small_table)), store(directory)
    count = len(table) // 127 + 1
    places = [*range(len(table), len(table) + count), *[FREE] * (109 - count)]
    sizes = (count, directory_start, 0, 4096, small_start, len(packed(small_table)) // 512, END, 0)
    header = struct.pack("<8s16x5H10x8I109I", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6, *sizes, *places)
    return header + sectors + packed(table + [FREE - 2] * count)


def mail(subject="Orchard survey", body="The quince, яблоко", attachments=()):
    message = EmailMessage()
    message["Subject"], message["From"], message["To"] = (
        subject,
        "Équipe du verger <trees@abc.example>",
        "Records <r@x>",
    )
    message["Bcc"], message["Date"] = "unseen@abc.example", "Tue, 5 Mar 2024 11:00:00 +0100"
    message.set_content(body, charset="koi8-r", cte="base64")
    message.add_alternative(f'<title>Template</title><p><a href="/unsubscribe">{body}</a>', subtype="html")
    for name, content in attachments:
        if isinstance(content, EmailMessage):
            message.add_attachment(content)
        else:
            message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


def mailbox(*messages):
    return b"".join(b"From trees Tue Mar  5 10:00:00 2024\n%b\n" % bytes(message) for message in messages)


def saved_page():
    page = EmailMessage()
    page["From"], page["Subject"] = "<Saved by a browser>", "Orchard survey"
    page.set_content("<h1>Pruning plan</h1><p>The quince, яблоко", subtype="html", cte="quoted-printable")
    page.add_related("p { color: green }", subtype="css")
    return bytes(page)


def outlook_message(attachment=b"Attached words"):
    numbers = struct.pack("<HH4xQHH4xQ", 0x40, 0x39, 133541064000000000, 3, 0x3FFD, 1251)
    inner = {
        "__properties_version1.0": bytes(24),
        "__substg1.0_0037001F": "Forwarded".encode("utf-16-le"),
        "__substg1.0_10090102": compress(rb"{\rtf1 Rich {\b body}}"),
    }
    return compound_file(
        {
            "__properties_version1.0": bytes(32) + numbers,
            "__substg1.0_0037001F": "Orchard survey".encode("utf-16-le"),
            "__substg1.0_0C1A001F": "Équipe du verger".encode("utf-16-le"),
            "__substg1.0_0C1F001E": b"trees@abc.example",
            "__substg1.0_1000001E": "The quince, яблоко".encode("cp1251"),
            "__attach_version1.0_#00000000": {"__substg1.0_3707001E": b"notes", "__substg1.0_37010102": attachment},
            "__attach_version1.0_#00000001": {"__substg1.0_3701000D": inner},
        }
    )


def book(changes=()):
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
        "book/a.opf": (
            '<package xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Orchard survey</dc:title>'
            '<dc:creator>Records desk</dc:creator><item id="b" href="a%20b.xhtml"/><item id="a" href="../z.xhtml"/>'
            '<spine><itemref idref="a"/><itemref idref="b"/></spine></package>'
        ),
        "book/a b.xhtml": '<html><title/><p>The quince <a href="../z.xhtml">again</a></p></html>',
        "z.xhtml": "<html><body><h1>Pruning plan</h1></body></html>",
    } | dict(changes)
    with ZipFile(result := BytesIO(), "w") as archive:
        for name, content in parts.items():
            if content:
                archive.writestr(name, content)
    return result.getvalue()


def word_95(text, language=0x409):
    header = struct.pack("<HH2xH16xII", 0xA5DC, 104, language, 768, 768 + len(text))
    return compound_file({"WordDocument": header.ljust(768, b"\0") + text})


def slides_with_outline():
    """Saved twice. The text is in the list of slides, as PowerPoint 97 to 2003 write it."""

    def record(kind, content, options=0):
        return struct.pack("<HHI", options, kind, len(content)) + content

    stream, previous = record(1006, b"", 15), 0
    for body in (b"retracted", b"The quince"):
        texts = record(3999, bytes(4)) + record(4008, b"Pruning plan") + record(3999, b"\1\0\0\0") + record(4008, body)
        document = record(1000, record(4080, record(1011, b"\2" + bytes(19)) + texts, 15), 15)
        directory = record(6002, struct.pack("<III", 2 << 20 | 1, len(stream), 0))
        edit = record(4085, struct.pack("<8xIII8x", previous, len(stream + document), 1))
        previous, stream = len(stream + document + directory), stream + document + directory + edit
    return compound_file({"PowerPoint Document": stream, "Current User": struct.pack("<16xI", previous)})


def old_workbook(version):
    """Of Excel 3, or of Excel 5 with one sheet that has no name."""

    def record(kind, content=b""):
        return struct.pack("<HH", kind, len(content)) + content

    code_page = record(0x42, struct.pack("<H", 1251))
    cells = record(0x204, struct.pack("<6xH", 6) + "яблоко".encode("cp1251"))
    cells += record(0x203, struct.pack("<HH2xd", 0, 1, 4711)) + record(0xA)
    if version == 3:
        return record(0x209, b"\0\0\x10\0\0\0") + code_page + cells
    start = record(0x809, b"\0\x05\x05\0\x8c\x0c\xca\x07") + code_page + record(0xE0, bytes(16))
    start += record(0x85, struct.pack("<I3x", len(start) + 15)) + record(0xA)
    return compound_file({"Book": start + record(0x809, b"\0\x05\x10\0\x8c\x0c\xca\x07") + cells})


def picture_with_text(*runs):
    """An EMF picture. Each run is text and a position; a letter is 10 wide."""
    picture = struct.pack("<II32x4s44x", 1, 88, b" EMF")
    for text, x, y in runs:
        tail = struct.pack(f"<{len(text)}i", *[10] * len(text)) + text.encode("utf-16-le")
        picture += struct.pack("<II28xiiIII16xI", 84, 76 + len(tail), x, y, len(text), 76 + 4 * len(text), 0, 76) + tail
    return picture
