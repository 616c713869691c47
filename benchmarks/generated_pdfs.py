"""Seeded PDF files of plain text."""

import zlib
from pathlib import Path

from benchmarks.generated_text import LAST_WORD, Prose

PAGES = 10
LINES = 40


def write_pdfs(folder: Path, files: int) -> None:
    prose = Prose(files)
    for number in range(files):
        pages = [prose.sentences(LINES) for _ in range(PAGES)]
        pages[-1].append(f"Report {number} {LAST_WORD}")
        (folder / f"report-{number}.pdf").write_bytes(_pdf(pages))


def _pdf(pages: list[list[str]]) -> bytes:
    """Objects 1 and 2 are the catalogue and the page tree. Then each page is followed by its content."""
    kids = b" ".join(b"%d 0 R" % (3 + 2 * number) for number in range(len(pages)))
    font = b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Count %d/Kids[%b]>>" % (len(pages), kids)]
    for lines in pages:
        shown = " ".join(f"({line}) Tj T*" for line in lines)
        content = zlib.compress(f"BT /F 8 Tf 18 TL 30 800 Td {shown} ET".encode())
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources%b/Contents %d 0 R>>" % (font, len(objects) + 2),
            b"<</Filter/FlateDecode/Length %d>>\nstream\n%b\nendstream" % (len(content), content),
        ]
    file = b"%PDF-1.4\n"
    offsets = b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        offsets += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    return (
        file + offsets + b"trailer\n<</Root 1 0 R/Size %d>>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(file))
    )
