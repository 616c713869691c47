"""Send changes in bulk requests of a size that the cluster takes, and check the answer for each one."""

import json
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import chain
from typing import Any, NamedTuple

from elasticsearch import ApiError

from searchbot.backends.contract import Change
from searchbot.backends.elastic.catalog import Version
from searchbot.backends.elastic.cluster import Backoff, Cluster, describe_failure
from searchbot.backends.elastic.enrichment import enrich
from searchbot.search.vocabulary import Vocabulary

_REQUEST_BYTES = 5_000_000  # some hosts allow only 10 MiB
_CONCURRENT_REQUESTS = 2  # an engine indexes each on one core
_CHUNK_BYTES = 1_000_000  # small, so that the engine starts soon and the requests end together
_BUSY = "the cluster is too busy or its disk is full"
_REPLY_FIELDS = "items.*.status,items.*.error"


class _Operation(NamedTuple):
    position: int
    lines: bytes


class BulkSender:
    """Sends changes in bulk requests, and slows down when the cluster is busy."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._request_bytes = _REQUEST_BYTES

    def send(
        self,
        changes: Iterable[tuple[int, Change]],
        targets: Iterable[Version],
        vocabularies: Mapping[str, Vocabulary],
        labels: Collection[str],
    ) -> Iterator[tuple[int, str]]:
        """Yield the position and cause of each rejection. No document may have two changes: retries reorder them."""
        stemmers = {alias: version.stemmers for version in targets for alias in version.aliases}
        operations = (
            _Operation(position, _encode(change, vocabularies, labels, stemmers.get(change.index, ())))
            for position, change in changes
        )
        sending: set[Future[list[tuple[int, str]]]] = set()
        with ThreadPoolExecutor(_CONCURRENT_REQUESTS) as threads:
            # Each chunk is encoded while the engine works on the ones before it.
            while chunk := list(_take(operations, _CHUNK_BYTES)):
                if len(sending) == _CONCURRENT_REQUESTS:
                    sent, sending = wait(sending, return_when=FIRST_COMPLETED)
                    rejections = [rejection for request in sent for rejection in request.result()]
                    yield from rejections
                    if busy := next((cause for _, cause in rejections if cause.startswith(_BUSY)), None):
                        yield from ((operation.position, busy) for operation in chain(chunk, operations))
                        break
                sending.add(threads.submit(list, self._send_in_order(iter(chunk))))
        for request in sending:
            yield from request.result()

    def _send_in_order(self, operations: Iterator[_Operation]) -> Iterator[tuple[int, str]]:
        waiting: deque[_Operation] = deque()
        backoff = None
        while batch := self._take_batch(waiting, operations):
            try:
                outcomes = self._post(batch)
            except ApiError as error:
                if error.meta.status != 413:
                    raise
                yield from self._shrink(batch, waiting)
                continue
            throttled = []
            for operation, outcome in zip(batch, outcomes, strict=True):
                if outcome["status"] == 429:
                    throttled.append(operation)
                    throttling = describe_failure(outcome.get("error"))
                elif "error" in outcome:
                    yield operation.position, describe_failure(outcome["error"])
            if not throttled:
                backoff = None
                continue
            if backoff is None or len(throttled) < len(batch):  # progress restarts the retry timeout
                backoff = Backoff(self._cluster.retry_timeout)
            waiting.extendleft(reversed(throttled))
            if not backoff.wait():
                cause = f"{_BUSY} ({throttling})"
                yield from ((operation.position, cause) for operation in chain(waiting, operations))
                return

    def _take_batch(self, waiting: deque[_Operation], operations: Iterator[_Operation]) -> list[_Operation]:
        batch: list[_Operation] = []
        size = 0
        while operation := waiting.popleft() if waiting else next(operations, None):
            size += len(operation.lines)
            if batch and size > self._request_bytes:
                waiting.appendleft(operation)
                break
            batch.append(operation)
        return batch

    def _post(self, batch: list[_Operation]) -> list[dict[str, Any]]:
        lines: list[Any] = [operation.lines for operation in batch]
        # Without `require_alias`, writing to an index that was just deleted would create one with no mappings.
        reply = self._cluster.call(
            lambda client: client.bulk(operations=lines, require_alias=True, filter_path=_REPLY_FIELDS)
        )
        return [_outcome(item) for item in reply["items"]]

    def _shrink(self, batch: list[_Operation], waiting: deque[_Operation]) -> Iterator[tuple[int, str]]:
        size = sum(len(operation.lines) for operation in batch)
        if len(batch) == 1:
            yield batch[0].position, f"at {size:,} bytes it is too large for the cluster or its proxy (HTTP 413)"
        else:
            self._request_bytes = size // 2
            waiting.extendleft(reversed(batch))


def _take(operations: Iterator[_Operation], size: int) -> Iterator[_Operation]:
    while size > 0 and (operation := next(operations, None)):
        size -= len(operation.lines)
        yield operation


def _encode(
    change: Change, vocabularies: Mapping[str, Vocabulary], labels: Collection[str], stemmers: Collection[str]
) -> bytes:
    order = {"version": change.version, "version_type": "external_gte"} if change.version else {}
    target = json.dumps({"_index": change.index, "_id": change.id, **order}).encode()
    if change.source is None:
        return b'{"delete":%b}\n' % target
    # A line break would shift every later line of the request; in JSON it is only white space.
    return b'{"index":%b}\n%b\n' % (target, enrich(change.source, vocabularies, labels, stemmers).replace(b"\n", b" "))


def _outcome(item: dict[str, dict[str, Any]]) -> dict[str, Any]:
    ((action, outcome),) = item.items()
    return {"status": 200} if action == "delete" and outcome["status"] == 404 else outcome
