"""How far the work on a ledger is."""

from typing import Protocol

import msgspec

from searchbot.ledger.database import Database
from searchbot.ledger.live import Live, WorkerStatus
from searchbot.ledger.outbox import IS_PENDING, Outbox, Pending
from searchbot.ledger.runs import PastRun, Runs
from searchbot.ledger.suspects import Suspects
from searchbot.ledger.urls import Due, Urls

LONGEST_QUEUES = 10


class _Ledger(Protocol):
    database: Database
    outbox: Outbox
    runs: Runs
    suspects: Suspects
    urls: Urls

    @property
    def live(self) -> Live: ...


class Status(msgspec.Struct):
    """The numbers that `searchbot status` shows."""

    running: bool
    queue: int
    queue_by_site: dict[str, int]
    known_urls: int
    documents: int
    undelivered: int  # including the rejected
    rejected: int
    held: int
    workers: list[WorkerStatus]
    last_run: PastRun | None  # the last that has ended


def read_status(ledger: _Ledger) -> Status:
    db, workers = ledger.database, ledger.live.workers()
    queues = f"SELECT site, count(*) FROM urls WHERE due > {Due.NO} GROUP BY site ORDER BY 2 DESC, 1 LIMIT ?"
    pending = dict[int, int](db.rows(f"SELECT pending, count(*) FROM documents WHERE {IS_PENDING} GROUP BY pending"))
    return Status(
        running=bool(workers),
        queue=ledger.urls.count_due(),
        queue_by_site=dict(db.rows(queues, LONGEST_QUEUES)),
        known_urls=db.value("SELECT count(*) FROM urls"),
        documents=db.value("SELECT count(*) FROM documents WHERE delivered IS NOT NULL"),
        undelivered=pending.get(Pending.SEND, 0) + pending.get(Pending.REJECTED, 0),
        rejected=pending.get(Pending.REJECTED, 0),
        # While a crawl runs, the guard has not decided yet.
        held=0 if workers else ledger.suspects.count_held() + sum(1 for _ in ledger.outbox.held()),
        workers=workers,
        last_run=ledger.runs.last_ended(),
    )
