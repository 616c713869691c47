"""Reading the files that users edit."""

import re
from collections.abc import Iterator
from pathlib import Path

from w3lib.encoding import read_bom

from searchbot.errors import ProfileError
from searchbot.profile.snapshot import kept_in_snapshot
from searchbot.rules.patterns.pattern import Line

MAX_FILE_BYTES = 20_000_000


@kept_in_snapshot
def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ProfileError(f"{path}: cannot be read: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise ProfileError(f"{path}: the file is larger than {MAX_FILE_BYTES // 10**6} MB. Split the profile.")
    encoding, mark = read_bom(data)
    text = re.sub(r"\r\n?", "\n", data.removeprefix(mark or b"").decode(encoding or "utf-8", errors="replace"))
    if unreadable := re.search("[\ufffd\0]", text):
        number = text.count("\n", 0, unreadable.start()) + 1
        raise ProfileError(f"{path}:{number}: the file is not UTF-8 text. Save it with the encoding UTF-8.")
    return text


def rule_lines(path: Path) -> Iterator[Line]:
    for number, raw in enumerate(read_text(path).split("\n"), 1):
        # A byte-order mark stands in the middle of files that were joined.
        text = raw.replace("\ufeff", "").strip()
        if text and not text.startswith("#"):
            yield Line(path.name, number, text)
