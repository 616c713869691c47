"""The `Backend` interface on a folder. Any number of processes may read while one writes."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import tantivy

from searchbot.backends.contract import Change, IndexStats, Revision, Sample
from searchbot.backends.embedded.facets import count_values
from searchbot.backends.embedded.folder import IndexFolder, Manifest
from searchbot.backends.embedded.schema import stored_changes
from searchbot.backends.embedded.searching import Snapshot
from searchbot.document import StoredDocument
from searchbot.errors import BackendError, QueryError
from searchbot.search.fields import SECTIONS, VECTORS
from searchbot.search.rewriting import Rewriter
from searchbot.search.searcher import Results, Search
from searchbot.search.vocabulary import PLAIN, Vocabulary

if TYPE_CHECKING:
    from searchbot.backends.embedded.writer import Writer

_T = TypeVar("_T")


class EmbeddedBackend:
    """Stores and searches one profile's documents in a Tantivy index on disk."""

    def __init__(self, profile: str, folder: Path, vocabulary: Vocabulary = PLAIN) -> None:
        self._profile = profile
        self._folder = IndexFolder(folder)
        self._vocabulary = vocabulary
        self._rewriter = Rewriter(vocabulary)
        self._writer: Writer | None = None
        self._latest: tuple[tuple[Manifest, bytes], Snapshot] | None = None

    @property
    def location(self) -> str:
        return f"the embedded index in {self._folder.path}"

    def check(self, indices: Iterable[str] = ()) -> None:
        self.index_stats()

    def write(self, changes: Sequence[Change]) -> dict[int, str]:
        return self._change(lambda writer: writer.write(changes)) if changes else {}

    def refresh(self) -> None:
        """Every read sees the last commit already."""

    def index_stats(self) -> dict[str, IndexStats]:
        with self._explaining_failures():
            if not (live := self._open_live()):
                return {}
            manifest, index = live
            counts = count_values(index.searcher(), tantivy.Query.all_query(), "index")
            return {name: IndexStats(count, manifest.generation_of(name)) for name, count in sorted(counts.items())}

    def scan(self) -> Iterator[tuple[str, StoredDocument]]:
        with self._explaining_failures():
            if live := self._open_live():
                for change in stored_changes(live[1]):
                    document = json.loads(change.source or b"")
                    document.pop(SECTIONS, None)
                    document.pop(VECTORS, None)
                    yield change.id, document

    def outdated(self) -> list[str]:
        with self._explaining_failures():
            manifest = self._folder.manifest()
        return list(self.index_stats()) if manifest and manifest.is_outdated(self._vocabulary.characters) else []

    def rebuild(self, index: str, documents: Iterable[Change]) -> None:
        self._change(lambda writer: writer.replace(index, documents))

    def search(self, search: Search) -> Results:
        with self._explaining_failures():
            if not (snapshot := self._snapshot()):
                return Results(0, [], {})
            return snapshot.search(search, self._rewriter.query_for(search, *snapshot.names_for(search.groups)))

    def close(self) -> None:
        writer, self._writer, self._latest = self._writer, None, None
        if writer:
            # All that was acknowledged is committed: a failed merge costs only some speed.
            with suppress(BackendError), self._explaining_failures():
                writer.close()

    def label_writes(self, labels: Collection[str]) -> None:
        """The folder lies beside one ledger and holds one profile, so there are no writers to tell apart."""

    def revisions(self, writer: str, since: Mapping[str, int]) -> dict[str, Revision]:
        return {}

    def sample(self, labels: Collection[str]) -> list[Sample]:
        return []

    def overlapping_profiles(self) -> list[str]:
        return []

    def _snapshot(self) -> Snapshot | None:
        """Kept until the next commit, whichever process makes it."""
        latest = self._latest
        if not (manifest := self._folder.manifest()):
            return None
        try:
            state = manifest, self._folder.last_commit(manifest)
        except FileNotFoundError:  # a writer has just replaced the store
            state = manifest, b""
        if latest and latest[0] == state:
            return latest[1]
        if not (live := self._open_live()):
            return None
        # Until the index is rebuilt, searches split words as it did.
        snapshot = Snapshot(live[1], replace(self._vocabulary, characters=live[0].characters), live[0].schema_version)
        self._latest = state, snapshot
        return snapshot

    def _open_live(self) -> tuple[Manifest, tantivy.Index] | None:
        while manifest := self._folder.manifest():
            try:
                return manifest, self._folder.open_for_reading(manifest)
            except ValueError:
                if self._folder.manifest() == manifest:  # else a writer has just replaced the store
                    raise
        return None

    def _change(self, action: Callable[["Writer"], _T]) -> _T:
        from searchbot.backends.embedded.writer import Writer  # its file lock is slow to import, and searches need none

        try:
            with self._explaining_failures():
                if self._writer and self._writer.manifest != self._folder.manifest():
                    self.close()  # someone deleted the folder
                self._writer = self._writer or Writer(self._folder, self._vocabulary)
                return action(self._writer)
        except BaseException:
            self.close()  # or the next commit would include half of this change
            raise

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except QueryError:
            raise
        except TimeoutError:  # the writer's lock
            raise BackendError(f"Another process is writing to {self.location}. Wait until it has finished.") from None
        except BaseException as error:
            # Tantivy reports I/O errors as ValueError, and some damage as a Rust panic, whose class has no import.
            if not isinstance(error, OSError | ValueError) and type(error).__name__ != "PanicException":
                raise
            raise BackendError(
                f"Cannot use {self.location}: {error}. Check that the disk has free space and that the folder is "
                f"yours to write. If it is damaged, delete it: the next crawl of {self._profile} fills it again."
            ) from error
