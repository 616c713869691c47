"""The `Backend` interface on a folder. Any number of processes may read while one writes."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import filelock
import tantivy

from searchbot.index.backend import BackendError, Change, Document, Holding, Results, Search
from searchbot.index.embedded.folder import IndexFolder, Manifest
from searchbot.index.embedded.schema import stored_changes
from searchbot.index.embedded.searching import count_values, run_search
from searchbot.index.embedded.writer import Writer

_T = TypeVar("_T")


class EmbeddedBackend:
    def __init__(self, profile: str, folder: Path) -> None:
        self._profile = profile
        self._folder = IndexFolder(folder)
        self._writer: Writer | None = None

    @property
    def location(self) -> str:
        return f"the embedded index in {self._folder.path}"

    def check(self, indices: Iterable[str] = ()) -> None:
        self.holdings()

    def write(self, changes: Sequence[Change]) -> dict[int, str]:
        return self._change(lambda writer: writer.write(changes)) if changes else {}

    def refresh(self) -> None:
        """Every read sees the last commit already."""

    def holdings(self) -> dict[str, Holding]:
        with self._explaining_failures():
            if not (live := self._open_live()):
                return {}
            manifest, index = live
            counts = count_values(index.searcher(), tantivy.Query.all_query(), "index")
            return {name: Holding(count, manifest.generation_of(name)) for name, count in sorted(counts.items())}

    def scan(self) -> Iterator[tuple[str, Document]]:
        with self._explaining_failures():
            if live := self._open_live():
                for change in stored_changes(live[1]):
                    yield change.id, json.loads(change.source or b"")

    def outdated(self) -> list[str]:
        with self._explaining_failures():
            manifest = self._folder.manifest()
        return list(self.holdings()) if manifest and manifest.is_outdated else []

    def rebuild(self, index: str, documents: Iterable[Change]) -> None:
        self._change(lambda writer: writer.replace(index, documents))

    def search(self, search: Search) -> Results:
        with self._explaining_failures():
            live = self._open_live()
            return run_search(live[1], search) if live else Results(0, [], {})

    def close(self) -> None:
        writer, self._writer = self._writer, None
        if writer:
            # All that was acknowledged is committed: a failed merge costs only some speed.
            with suppress(BackendError), self._explaining_failures():
                writer.close()

    def _open_live(self) -> tuple[Manifest, tantivy.Index] | None:
        while manifest := self._folder.manifest():
            try:
                return manifest, self._folder.open_store(manifest)
            except ValueError:
                if self._folder.manifest() == manifest:  # else a writer has just replaced the store
                    raise
        return None

    def _change(self, action: Callable[[Writer], _T]) -> _T:
        try:
            with self._explaining_failures():
                if self._writer and self._writer.manifest != self._folder.manifest():
                    self.close()  # someone deleted the folder
                self._writer = self._writer or Writer(self._folder)
                return action(self._writer)
        except BaseException:
            self.close()  # or the next commit would include half of this change
            raise

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except filelock.Timeout:
            raise BackendError(f"Another process is writing to {self.location}. Wait until it has finished.") from None
        except BaseException as error:
            # Tantivy reports I/O errors as ValueError, and some damage as a Rust panic, whose class has no import.
            if not isinstance(error, OSError | ValueError) and type(error).__name__ != "PanicException":
                raise
            raise BackendError(
                f"Cannot use {self.location}: {error}. Check that the disk has free space and that the folder is "
                f"yours to write. If it is damaged, delete it: the next crawl of {self._profile} fills it again."
            ) from error
