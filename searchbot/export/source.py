"""The documents that the index should hold, read one at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass

import msgspec

from searchbot.document import StoredDocument
from searchbot.export.progress import with_progress
from searchbot.extract.result import Extracted
from searchbot.indexing.documents import decode_extract
from searchbot.ledger import Ledger


@dataclass(frozen=True)
class ExportedDocument:
    """Reads the fields of a stored document as text, whatever a pipeline put in them."""

    fields: StoredDocument

    def text(self, name: str) -> str:
        return " ".join(texts_of(self.fields.get(name)))

    @property
    def url(self) -> str:
        return self.text("url")

    @property
    def prose(self) -> str:
        """Title, description and text. An abstract that only repeats the text's start is left out."""
        abstract, content = self.text("abstract"), self.text("content")
        repeats = " ".join(content[: 2 * len(abstract)].split()).startswith(abstract)
        return "\n".join([self.text("title"), "" if repeats else abstract, content])

    @property
    def categories(self) -> dict[str, list[str]]:
        return self.fields.get("categories") or {}


def texts_of(value: object) -> list[str]:
    """A user's pipeline may have put any JSON in a field."""
    values = value if isinstance(value, list) else [] if value is None else [value]
    return [each if isinstance(each, str) else msgspec.json.encode(each).decode() for each in values]


class Source:
    """Sorted by URL. It can be read several times, with the same result even while a crawl runs."""

    def __init__(self, ledger: Ledger, *, shows_progress: bool = False) -> None:
        self._ledger = ledger
        self._shows_progress = shows_progress
        self._readings = ExitStack()

    def as_json(self) -> Iterator[bytes]:
        reading = with_progress(self._ledger.outbox.documents(), shown=self._shows_progress)
        return self._readings.enter_context(closing(reading))

    def close(self) -> None:
        """A reading that was broken off must end before its ledger does."""
        self._readings.close()

    def __iter__(self) -> Iterator[ExportedDocument]:
        return (ExportedDocument(msgspec.json.decode(document)) for document in self.as_json())

    def extract_of(self, document: ExportedDocument) -> Extracted:
        """As it was before any pipeline, so its text must not be exported."""
        extract = self._ledger.responses.extract_at(document.text("source_url") or document.url)
        return decode_extract(extract) if extract else Extracted(unfollowed=[])
