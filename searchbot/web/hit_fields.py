"""Which fields of a hit the API returns, and how large they may be together."""

from typing import Self

import msgspec
from aiohttp import web

from searchbot.document import StoredDocument
from searchbot.web.problems import ProblemError

MAX_REPLY_MEGABYTES = 10


class HitFields:
    """The `fields` of one request. It counts what it keeps, so a reply that is too large is refused before it grows."""

    def __init__(self, names: frozenset[str]) -> None:
        self._names = names  # in lower case; none means all but the content
        self._sizes: dict[str, int] = {}  # by document, as a search that is repeated reads some twice

    @classmethod
    def of(cls, request: web.Request) -> Self:
        names = (name.strip().lower() for names in request.query.getall("fields", []) for name in names.split(","))
        return cls(frozenset(filter(None, names)))

    def select(self, hit: StoredDocument) -> StoredDocument:
        return {name: value for name, value in hit.items() if self._is_wanted(name)}

    def keep(self, document: StoredDocument) -> StoredDocument:
        kept = self.select(document)
        identity = " ".join(str(document.get(name)) for name in ("profile", "index", "url", "source_url"))
        self._sizes[identity] = len(msgspec.json.encode(kept))
        if sum(self._sizes.values()) > MAX_REPLY_MEGABYTES * 1_000_000:
            raise ProblemError(
                400, f"These hits hold more than {MAX_REPLY_MEGABYTES} MB. Ask for a lower limit, or for fewer fields."
            )
        return kept

    def _is_wanted(self, name: str) -> bool:
        return name.lower() in self._names if self._names else name != "content"
