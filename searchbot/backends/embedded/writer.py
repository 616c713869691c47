"""Change an embedded index. Each call is one Tantivy commit: a kill leaves all of it or none."""

from collections.abc import Iterable
from contextlib import ExitStack

import tantivy
from filelock import FileLock

from searchbot.backends.contract import Change, RebuildRejectedError
from searchbot.backends.embedded import schema
from searchbot.backends.embedded.folder import IndexFolder, Manifest
from searchbot.search.vocabulary import Vocabulary

_HEAP_BYTES = 128_000_000
_THREADS = 1  # Python feeds no more, and each further one adds segments to merge
_FEW_SEGMENTS = 7


class Writer:
    """The folder's only writer until closed. Opening it creates the index, or brings it to today's schema."""

    def __init__(self, folder: IndexFolder, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._folder = folder
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with ExitStack() as held:
            held.enter_context(FileLock(folder.path / "writer.lock", timeout=0, thread_local=False))
            manifest = folder.manifest()
            if not manifest or manifest.is_outdated(vocabulary.characters):
                manifest = self._replace_store(manifest)
            self.manifest = manifest
            folder.remove_stores_except(self.manifest)
            self._writer = self._open(self.manifest)
            self._lock = held.pop_all()

    def write(self, changes: Iterable[Change]) -> dict[int, str]:
        rejections = self._stage(self._writer, changes)
        self._writer.commit()
        return rejections

    def replace(self, name: str, documents: Iterable[Change]) -> None:
        self._writer.delete_documents_by_term("index", name)
        if rejections := self._stage(self._writer, (change._replace(index=name) for change in documents)):
            raise RebuildRejectedError(name, rejections)
        self._writer.commit()
        self.manifest = self.manifest.after_rebuilding(name)
        self._folder.publish(self.manifest)

    def close(self) -> None:
        """Drops whatever was not committed."""
        with self._lock:
            # A merge that is under way is given up, as after a kill, unless searches need it.
            if self._folder.open_store(self.manifest).searcher().num_segments > _FEW_SEGMENTS:
                self._writer.wait_merging_threads()
            del self._writer

    def _open(self, manifest: Manifest) -> tantivy.IndexWriter:
        return self._folder.open_store(manifest).writer(_HEAP_BYTES, _THREADS)

    def _replace_store(self, old: Manifest | None) -> Manifest:
        """Ranking signals are not stored, so the copy is a new generation, which the ledger fills again."""
        new = self._folder.create_store(self._vocabulary.characters)
        if old:
            with self._open(new) as writer:
                if rejections := self._stage(writer, schema.stored_changes(self._folder.open_store(old))):
                    raise ValueError(next(iter(rejections.values())))
        self._folder.publish(new)
        return new

    def _stage(self, writer: tantivy.IndexWriter, changes: Iterable[Change]) -> dict[int, str]:
        rejections = {}
        for position, change in enumerate(changes):
            try:
                document = None if change.source is None else schema.to_tantivy(change, change.source, self._vocabulary)
            except ValueError as error:
                rejections[position] = f"not a valid document: {error}"
                continue
            writer.delete_documents_by_term("key", schema.key_of(change))
            if document is not None:
                writer.add_document(document)
        return rejections
