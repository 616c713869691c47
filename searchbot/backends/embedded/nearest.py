"""Find the pages whose passages are most similar to a query. Tantivy has no vectors, so all are compared."""

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import tantivy
from numpy.typing import NDArray

from searchbot.backends.embedded.schema import stored_changes
from searchbot.search.fields import decode_fields
from searchbot.search.semantic.vectors import MIN_SIMILARITY, Meaning

_ROWS_AT_ONCE = 4096
_PAGES_AT_ONCE = 200
_LONGEST_ID = 64


class VectorFile:
    """One model's vectors, copied out of the documents into a temporary file, which is far quicker to read."""

    def __init__(self, index: tantivy.Index, meaning: Meaning) -> None:
        self.label = meaning.label
        self._row = np.dtype([("id", f"S{_LONGEST_ID}"), ("vector", np.int8, len(meaning.vector))])
        self._lock = threading.Lock()
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as any search uses it)
        weakref.finalize(self, self._file.close)
        for change in stored_changes(index):
            vectors = meaning.passages(decode_fields(change.source or b"").passage_vectors)["vector"]
            rows = np.empty(len(vectors), self._row)
            rows["id"], rows["vector"] = change.id.encode(), vectors
            self._file.write(rows.tobytes())

    def nearest(
        self, meaning: Meaning, limit: int, searcher: tantivy.Searcher, allowed: Callable[[list[str]], tantivy.Query]
    ) -> list[tuple[float, tantivy.DocAddress]]:
        """`allowed` matches those of the given ids that the search may find."""
        best: list[tuple[float, str, tantivy.DocAddress]] = []
        similar: dict[str, float] = {}

        def take_allowed() -> None:
            found = searcher.search(allowed(list(similar)), 2 * len(similar)).hits if similar else []
            named = ((searcher.doc(address)["id"][0].decode(), address) for _, address in found)
            scored = [*((similar[page], page, address) for page, address in named), *best]
            best[:] = {entry[1]: entry for entry in sorted(scored, key=lambda entry: entry[:2])}.values()
            best[:] = sorted(best, key=lambda entry: (-entry[0], entry[1]))[:limit]
            similar.clear()

        for rows in self._rows():
            similarities = meaning.similarities(rows["vector"])
            wanted = similarities >= (best[-1][0] if len(best) == limit else MIN_SIMILARITY)
            for page, similarity in zip(rows["id"][wanted], similarities[wanted].tolist(), strict=True):
                similar[page.decode()] = max(similarity, similar.get(page.decode(), 0.0))
            if len(similar) >= _PAGES_AT_ONCE:
                take_allowed()
        take_allowed()
        return [(similarity, address) for similarity, _, address in best]

    def _rows(self) -> Iterator[NDArray[Any]]:
        position = 0
        while True:
            with self._lock:
                self._file.seek(position)
                data = self._file.read(_ROWS_AT_ONCE * self._row.itemsize)
            if not data:
                return
            position += len(data)
            yield np.frombuffer(data, self._row)
