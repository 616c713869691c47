"""Notice when something other than this ledger has written the profile's documents.

Each run labels its documents with a random name, which all its workers read from the ledger. A document that was
written since the run began and lacks that label is someone else's, even if either writer was killed or the ledger
was copied. Writes are numbered by shard, so where an index has several, that test can miss some. A checksum that is
taken at the end of each run finds those.
"""

import secrets

from searchbot.backends.contract import Backend
from searchbot.ledger import Ledger

_WRITER = "index writer"
_LATEST = "index writes before the run"
_CHECKSUMS = "index checksums after the run"


def begin_writing(ledger: Ledger, backend: Backend) -> set[str]:
    """Returns the indices that others have written to since the last run began."""
    writer, checksums = ledger.runs.fact(_WRITER), ledger.runs.fact(_CHECKSUMS) or {}
    revisions = backend.revisions(writer or "", ledger.runs.fact(_LATEST) or {})
    ledger.runs.set_fact(_WRITER, f"writer:{secrets.token_hex(8)}")
    ledger.runs.set_fact(_LATEST, {index: revision.latest for index, revision in revisions.items()})
    ledger.runs.set_fact(_CHECKSUMS, None)
    label_writes(ledger, backend)
    return {
        index
        for index, revision in revisions.items()
        if (writer and revision.by_others) or checksums.get(index, revision.checksum) != revision.checksum
    }


def labels_its_writes(ledger: Ledger) -> bool:
    """Whether an earlier run labelled its writes. Those of 0.2.0 did not."""
    return bool(ledger.runs.fact(_WRITER))


def label_writes(ledger: Ledger, backend: Backend) -> None:
    if writer := ledger.runs.fact(_WRITER):
        backend.label_writes([writer])


def end_writing(ledger: Ledger, backend: Backend) -> None:
    revisions = backend.revisions(ledger.runs.fact(_WRITER), ledger.runs.fact(_LATEST))
    ledger.runs.set_fact(_CHECKSUMS, {index: revision.checksum for index, revision in revisions.items()})
