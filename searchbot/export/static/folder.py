"""A folder that may hold the user's files too. Only what an earlier export wrote there is replaced or deleted."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from searchbot.errors import UsageError
from searchbot.export.destination import opened

MANIFEST = ".searchbot-export"


class Folder:
    """The destination of a static export. It replaces only files that an earlier export wrote."""

    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_dir():
            raise UsageError(f"{path} is a file, and a static search is a folder. Give --output another name.")
        self._path, self._manifest = path, path / MANIFEST
        listed = self._manifest.read_text(encoding="utf-8", errors="replace") if self._manifest.exists() else ""
        self._written = set(listed.splitlines())

    def check(self, name: str) -> None:
        in_place_of_a_folder = (self._path / parent for parent in Path(name).parents)
        file = next(filter(Path.is_file, in_place_of_a_folder), self._path / name)
        if (file.exists() or file.is_symlink()) and not self._is_ours(name):
            raise UsageError(
                f"{file} is not as an export wrote it, so it is not replaced and nothing was changed. "
                f"Move it away, or give --output a folder of its own, such as {self._path / 'search'}."
            )

    def replace_with(self, draft: Path) -> None:
        names = sorted(file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file())
        for name in names:
            self.check(name)
        entries = [_entry(draft, name) for name in names]
        stale = {entry.partition(" ")[2] for entry in self._written}.difference(names)
        self._path.mkdir(parents=True, exist_ok=True)
        # A full disk stops the copy, before anything is replaced; what follows only renames.
        with tempfile.TemporaryDirectory(prefix=".searchbot-", dir=self._path) as beside:
            shutil.copytree(draft, beside, dirs_exist_ok=True)
            self._record([*self._written, *entries])  # so that the next export can finish one that is killed now
            for name in names:
                (self._path / name).parent.mkdir(parents=True, exist_ok=True)
                Path(beside, name).replace(self._path / name)
        for name in filter(self._is_ours, stale):
            (self._path / name).unlink()
            with suppress(OSError):  # a folder that is not empty stays
                for parent in Path(name).parents[:-1]:
                    (self._path / parent).rmdir()
        self._record(entries)

    def _is_ours(self, name: str) -> bool:
        file = self._path / name
        is_inside = file.resolve().is_relative_to(self._path.resolve())
        return is_inside and file.is_file() and not file.is_symlink() and _entry(self._path, name) in self._written

    def _record(self, entries: Iterable[str]) -> None:
        with opened(self._manifest) as file:
            file.writelines(f"{entry}\n" for entry in entries)


def _entry(folder: Path, name: str) -> str:
    return f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()} {name}"
