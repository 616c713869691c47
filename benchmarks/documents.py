"""How much of each file's text is read: python -m benchmarks.documents FOLDER

FOLDER holds documents, at any depth. An `expected.json` in it may list phrases that must be found:
[{"file": "letters/a.doc", "phrases": ["Dear Sir"]}]. The words of each file are compared with those that LibreOffice or
pdftotext finds, so it needs Debian's libreoffice-writer, libreoffice-calc, libreoffice-impress and poppler-utils.
"""

import argparse
import hashlib
import json
import logging
import shutil
import subprocess
import tempfile
import time
import unicodedata
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import regex

from searchbot.extract.page import extract
from searchbot.extract.result import UnreadableError
from searchbot.rules.pages.file_types import BY_EXTENSION
from searchbot.rules.pages.regions import TextRules

ENOUGH = 0.95
SECONDS_PER_FILE = 20
# What LibreOffice saves each type as. The CSV options ask for UTF-8 and for every sheet.
TARGETS = {
    "txt:Text (encoded):UTF8": ("doc", "docx", "odt", "rtf"),
    "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1": ("xls", "xlsx", "ods"),
    "pdf": ("ppt", "pptx", "odp"),
}
# Numbers are left out, since each program formats them in its own way. In scripts without spaces, a letter is a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]{{2,}}", regex.VERSION1)


class Score(NamedTuple):
    """What was read of one file, and what was missed."""

    name: str
    problem: str
    seconds: float
    phrases: int
    missed_phrases: list[str]
    words: int
    missed_words: list[str]

    @property
    def share(self) -> float:
        return 1 - len(self.missed_words) / self.words if self.words else 1


def type_of(path: Path) -> str:
    return BY_EXTENSION.get(path.suffix[1:].lower(), "other")


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:20]


def folded(text: str) -> str:
    return " ".join(regex.sub(r"\p{Cf}", "", unicodedata.normalize("NFKC", text)).casefold().split())


def plain_text(path: Path) -> bytes:
    if path.suffix.lower() != ".pdf":
        return path.read_bytes()
    return subprocess.run(("pdftotext", path, "-"), capture_output=True, check=False).stdout


def convert(paths: list[Path], target: str, cache: Path) -> None:
    """One LibreOffice process takes many files. If one file stops it, the next process starts after that file."""
    with tempfile.TemporaryDirectory() as scratch:
        waiting = [Path(shutil.copy(path, Path(scratch, digest(path) + path.suffix))) for path in paths]
        results = Path(scratch, "results")
        command = ("soffice", f"-env:UserInstallation=file://{scratch}/user", "--headless", "--convert-to", target)
        while waiting:
            limit = ("timeout", "--signal=KILL", str(SECONDS_PER_FILE * (3 + len(waiting[:50]))))
            subprocess.run((*limit, *command, "--outdir", results, *waiting[:50]), capture_output=True, check=False)
            saved = [sorted(results.glob(f"{path.stem}*")) for path in waiting[:50]]
            done = 1 + max((number for number, parts in enumerate(saved) if parts), default=0)
            for path, parts in zip(waiting[:done], saved, strict=False):
                (cache / path.stem).write_bytes(b"\n".join(map(plain_text, parts)))
            del waiting[:done]


def make_references(paths: list[Path], cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    missing = [path for path in paths if not (cache / digest(path)).exists()]
    for path in missing:
        if type_of(path) == "pdf":
            (cache / digest(path)).write_bytes(plain_text(path))
    for target, types in TARGETS.items():
        convert([path for path in missing if type_of(path) in types], target, cache)


def score(path: Path, name: str, phrases: list[str], cache: Path) -> Score:
    started, text, reference = time.process_time(), "", ""
    try:
        file = extract(path.read_bytes(), "", path.as_uri(), TextRules())
        text, problem = folded(f"{file.title}\n{file.content}"), file.not_indexable or ("in part" if file.cut else "")
    except UnreadableError as error:
        problem = str(error)
    seconds = time.process_time() - started
    with suppress(FileNotFoundError):
        reference = (cache / digest(path)).read_text(errors="replace")
    words = set(_WORD.findall(folded(reference)))
    missed = [phrase for phrase in phrases if folded(phrase) not in text]
    return Score(name, problem, seconds, len(phrases), missed, len(words), sorted(words - set(_WORD.findall(text))))


def table_row(label: str, scores: list[Score]) -> str:
    phrases, compared = sum(each.phrases for each in scores), [each for each in scores if each.words]
    cells = (
        label,
        len(scores),
        sum(bool(each.problem) for each in scores),
        f"{phrases - sum(len(each.missed_phrases) for each in scores)} of {phrases}",
        f"{sum(each.share >= ENOUGH for each in compared)} of {len(compared)}",
        f"{sum(each.seconds for each in scores):.2f}",
    )
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/searchbot/reference-texts")
    parser.add_argument("--part", choices=("tuning", "held-out"), help="two thirds of the files, or the other third")
    parser.add_argument("--misses", action="store_true", help="list what each file lacks")
    arguments = parser.parse_args()
    if not (shutil.which("soffice") and shutil.which("pdftotext")):
        raise SystemExit("Install libreoffice-writer, libreoffice-calc, libreoffice-impress and poppler-utils.")
    logging.disable()
    folder = arguments.folder.resolve()
    listing = folder / "expected.json"
    phrases = {row["file"]: row["phrases"] for row in json.loads(listing.read_bytes())} if listing.exists() else {}
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path != listing)
    make_references(paths, arguments.cache)
    by_type = defaultdict(list)
    for path in paths:
        if arguments.part in (None, "tuning" if int(digest(path), 16) % 3 else "held-out"):
            name = path.relative_to(folder).as_posix()
            by_type[type_of(path)].append(score(path, name, phrases.get(name, []), arguments.cache))
    scores = [each for name in sorted(by_type) for each in by_type[name]]
    print(f"| Type | Files | Reported | Phrases found | Files with {ENOUGH:.0%} of the words | CPU s |")
    print("|---|--:|--:|--:|--:|--:|", *(table_row(name, by_type[name]) for name in sorted(by_type)), sep="\n")
    print(table_row("All", scores))
    for each in scores if arguments.misses else ():
        if each.problem or each.missed_phrases or each.share < ENOUGH:
            print(each.name, f"{each.share:.0%}", each.problem, each.missed_phrases, *each.missed_words[:12])


if __name__ == "__main__":
    main()
