"""The CPU time that each file format takes to read: python -m benchmarks.formats

Needs Debian's libreoffice-writer, libreoffice-calc and libreoffice-impress, which make the files.
"""

import argparse
import random
import shutil
import statistics
import string
import tempfile
import time
from pathlib import Path

from PIL import Image

from searchbot.extract.page import extract_by_type
from searchbot.rules.pages.file_types import FILE_TYPES
from searchbot.rules.pages.regions import TextRules
from tests.formats.samples.make import box, export, row, table

RUNS = 5
WORDS_PER_PARAGRAPH = 50
PARAGRAPHS_PER_SLIDE = 5


def generated_paragraphs(count: int) -> list[str]:
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 10))) for _ in range(5000)]
    return [" ".join(chance.choices(words, k=WORDS_PER_PARAGRAPH)) for _ in range(count)]


def make_office_files(folder: Path, paragraphs: list[str]) -> None:
    blocks = [f"<text:p>{paragraph}</text:p>" for paragraph in paragraphs]
    export(folder, "file", "text", "".join(blocks), ["pdf", "doc", "docx", "odt", "rtf"])
    words = " ".join(paragraphs).split()
    rows = (row(*words[start : start + 10]) for start in range(0, len(words), 10))
    export(folder, "file", "spreadsheet", table("Words", *rows), ["xls", "xlsx", "ods", "csv"])
    slides = (blocks[start : start + PARAGRAPHS_PER_SLIDE] for start in range(0, len(blocks), PARAGRAPHS_PER_SLIDE))
    pages = "".join(f"<draw:page>{box(''.join(slide), 1)}</draw:page>" for slide in slides)
    export(folder, "file", "presentation", pages, ["ppt", "pptx", "odp"])


def make_text_files(folder: Path, paragraphs: list[str]) -> None:
    statements = "".join(f"<rdf:Description><rdf:value>{text}</rdf:value></rdf:Description>" for text in paragraphs)
    (folder / "file.txt").write_text("\n\n".join(paragraphs))
    (folder / "file.md").write_text("\n\n".join(f"## Part\n\n*Note:* {text}" for text in paragraphs))
    (folder / "file.xml").write_text(f"<book>{''.join(f'<para>{text}</para>' for text in paragraphs)}</book>")
    (folder / "file.rdf").write_text(
        f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">{statements}</rdf:RDF>'
    )


def make_images(folder: Path, description: str) -> None:
    exif = Image.Exif()
    exif[0x010E] = description
    for extension in ("jpg", "tiff"):
        Image.effect_noise((2000, 1500), 40).save(folder / f"file.{extension}", exif=exif)


def table_row(path: Path) -> str:
    body, seconds = path.read_bytes(), []
    for _ in range(1 + RUNS):
        started = time.process_time()
        file = extract_by_type(body, "", path.as_uri(), TextRules())
        seconds.append(time.process_time() - started)
    milliseconds, megabytes = 1000 * statistics.median(seconds[1:]), len(body) / 1e6  # the first run imports
    figures = f"{megabytes:.2f} | {len(file.content.split()):,} | {milliseconds:.1f} | {milliseconds / megabytes:.1f}"
    return f"| {path.suffix[1:]} | {figures} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=100_000, help="in each document")
    paragraphs = generated_paragraphs(max(parser.parse_args().words // WORDS_PER_PARAGRAPH, 1))
    if not shutil.which("soffice"):
        raise SystemExit("LibreOffice makes the files. Install libreoffice-writer, -calc and -impress.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        make_office_files(folder, paragraphs)
        make_text_files(folder, paragraphs)
        make_images(folder, paragraphs[0])
        print("| Format | MB | Words read | CPU ms | CPU ms per MB |\n|---|--:|--:|--:|--:|")
        for name in FILE_TYPES:
            if (path := folder / f"file.{name}").exists():
                print(table_row(path))


if __name__ == "__main__":
    main()
