"""PostgreSQL's work on a step does not grow with the ledger, although a new schema has no statistics."""

from contextlib import closing

from searchbot.crawl.links import Priority, discovered_link
from searchbot.ledger import Ledger, sinks
from searchbot.ledger.pages import Extras
from searchbot.ledger.responses import Head, Stored

PAGES = 1000


def test_no_step_reads_the_ledger_again_for_each_batch(postgresql_url, monkeypatch):
    monkeypatch.setattr(sinks, "BATCH_DOCUMENTS", 100)
    with closing(Ledger(postgresql_url, "growth", "write")) as ledger:

        def rows_read_for_each_page(step):
            sql = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables"
            before = ledger.database.value(sql)
            step()
            return (ledger.database.value(sql) - before) / PAGES

        def crawl():
            for number in range(PAGES):
                urls = [f"http://abc.com/{number}", "http://abc.com/0"]
                known = ledger.urls.reached(urls, 1)
                ledger.urls.add_links([discovered_link(url, "page", None, 1) for url in urls if url not in known], 1)
            while records := ledger.urls.lease("abc.com", 10, Priority.PAGES):
                for record in records:
                    ledger.responses.save(record.id, Stored(Head("", 1, "", "", None, None, None), "", b""))
                    ledger.pages.save(record.id, record.url, {"index": "abc", "content": record.url}, Extras())
                ledger.outbox.follow_pages()

        assert 1 <= rows_read_for_each_page(crawl) < 12
        assert 1 <= rows_read_for_each_page(lambda: list(ledger.pages.with_extracts())) < 4
        sink = sinks.SinkOutbox(ledger, "mine")
        monkeypatch.setattr(ledger, "commit", lambda: None)  # which would reset the counts
        assert 1 <= rows_read_for_each_page(lambda: list(map(sink.acknowledge_updates, sink.updates()))) < 12
        ledger.database.execute("UPDATE documents SET wanted = NULL")
        assert 1 <= rows_read_for_each_page(lambda: list(map(sink.acknowledge_deletions, sink.deletions()))) < 6
