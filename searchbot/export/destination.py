"""Where a streamed export goes."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from searchbot.errors import UsageError


@contextmanager
def opened(path: Path | None) -> Iterator[TextIO]:
    """UTF-8, whatever the locale. A file is replaced only once the new one is whole."""
    if path and path.is_dir():
        raise UsageError(f"{path} is a folder. Give --output the name of a file, or --format static.")
    if path and not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent} to save the export in.")
    if path is None or (path.exists() and not path.is_file()):  # such as a named pipe
        with open(path or os.dup(sys.stdout.fileno()), "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
            yield file
        return
    target = path.resolve()
    draft = target.with_name(f".searchbot-{secrets.token_hex(4)}.part")
    try:
        with draft.open("x", encoding="utf-8", newline="") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
