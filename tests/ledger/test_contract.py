"""What the ledger promises, on SQLite and on PostgreSQL."""

import json
import random
import secrets
import time
from contextlib import ExitStack, closing

import pytest

from searchbot.errors import LedgerError
from searchbot.ledger import Ledger
from searchbot.ledger.database import LedgerBusyError
from searchbot.ledger.link_texts import gather_link_texts
from searchbot.ledger.live import Lease
from searchbot.ledger.pages import Extras
from searchbot.ledger.responses import Head, Stored
from searchbot.ledger.sinks import SinkOutbox
from searchbot.ledger.status import read_status
from searchbot.ledger.urls import DiscoveredLink, Outcome

PAGES = 2


@pytest.fixture(params=["sqlite", "postgresql"])
def open_ledger(request, tmp_path):
    url = request.getfixturevalue("postgresql_url") if request.param == "postgresql" else None
    own = f"Profile-{secrets.token_hex(4)}"
    with ExitStack() as opened:
        yield lambda access="read", profile=own, **options: opened.enter_context(
            closing(Ledger(url or tmp_path / profile, profile, access, **options))
        )


@pytest.fixture
def ledger(open_ledger):
    return open_ledger("write")


def add_links(ledger, url, run=1, parent=None, depth=0, priority=PAGES, **more):
    ledger.urls.add_links([DiscoveredLink(url, "abc.com", "page", priority, parent, depth, **more)], run)
    return ledger.urls.find(url)


def save(ledger, url, content, index="abc", categories=None, **extras):
    record = ledger.urls.find(url) or add_links(ledger, url)
    ledger.urls.record(record, 1, Outcome.PAGE)
    document = {"url": url, "index": index, "title": "T", "content": content, "categories": categories or {}}
    ledger.pages.save(record.id, url, document, Extras(**extras))
    ledger.commit()
    return record


def deliver(ledger, rejected=()):
    additions = ledger.outbox.next_additions()
    sent = [json.loads(entry.source) for entry in additions]
    ledger.outbox.acknowledge(additions, {n: "no" for n, one in enumerate(sent) if one["url"] in rejected})
    ledger.outbox.acknowledge(deletions := ledger.outbox.next_deletions(), {})
    return sorted(sent, key=lambda one: one["url"]), len(deletions)


def test_urls_are_leased_once_by_turn_then_depth_then_age(ledger):
    for url, depth, priority, skip in [("c", 2, 2, None), ("b", 1, 2, None), ("a", 1, 2, None), ("s", 9, 1, None)]:
        add_links(ledger, url, depth=depth, priority=priority, skip=skip)
    add_links(ledger, "skipped", skip="filtered: by a rule")

    def lease(last_priority):
        return [record.url for record in ledger.urls.lease("abc.com", 2, last_priority)]

    assert [lease(0), lease(PAGES), lease(1), lease(PAGES), lease(PAGES)] == [[], ["s"], [], ["b", "a"], ["c"]]
    add_links(ledger, "a")
    assert lease(PAGES) == []
    add_links(ledger, "a", run=2)
    assert lease(PAGES) == ["a"]


def test_only_what_is_committed_lasts_and_readers_keep_their_snapshot(open_ledger):
    assert open_ledger().urls.find("a") is None
    writer = open_ledger("write")
    save(writer, "a", "one")
    reader = open_ledger()
    assert reader.urls.find("a")
    save(writer, "b", "two")
    add_links(writer, "c")
    writer.close()

    assert reader.urls.find("b") is None
    assert [bool(open_ledger().urls.find(url)) for url in "abc"] == [True, True, False]


def test_a_dry_run_leaves_nothing_behind(open_ledger):
    dry_run = open_ledger("write", is_dry_run=True)
    dry_run.runs.begin("apply")
    save(dry_run, "a", "one")
    dry_run.close()
    ledger = open_ledger("write")

    assert (ledger.urls.find("a"), ledger.runs.begin("crawl")) == (None, 1)


def test_there_is_one_writer_for_each_profile(open_ledger, ledger):
    save(ledger, "a", "one")
    with pytest.raises(LedgerBusyError):
        open_ledger("write")
    assert open_ledger("write", profile=f"other{secrets.token_hex(40)}").urls.find("a") is None


def test_nothing_is_written_after_a_failure(open_ledger, ledger):
    add_links(ledger, "a")
    with pytest.raises(LedgerError):
        ledger.database.execute("SELECT nothing FROM nowhere")
    with pytest.raises(LedgerError):
        ledger.commit()
    assert open_ledger().urls.find("a") is None


def test_any_text_and_bytes_that_a_site_may_send_are_kept(ledger):
    chance = random.Random(1)
    for length in (1, 2048, 20_000):
        url = "http://abc.com/" + "".join(chance.choices("abcXYZ019%?'\"$\\é漢😀", k=length))
        record, body = save(ledger, url, url, title="a\0b", full_title="it's?"), chance.randbytes(length)
        stored = Stored(Head("d", 2**40, "text/html", "", '"?1 $1 %s"', None, None), "s", body)
        ledger.responses.save(record.id, stored, body)

        assert ledger.urls.reached([url, "other"], 1)[url].id == add_links(ledger, url).id == record.id
        assert (ledger.responses.get(record.id), ledger.responses.body(record.id)) == (stored, body)
        assert ledger.pages.source(record.id)["content"] == url


def test_a_family_has_one_document_whatever_the_order(open_ledger):
    urls = ["http://abc.com/", "https://abc.com/long", "https://abc.com/Z", "https://abc.com/a"]
    for seed in range(3):
        ledger = open_ledger("write", profile=f"order{secrets.token_hex(4)}")
        for url in random.Random(seed).sample(urls, len(urls)):
            save(ledger, url, "same", categories={"Url": [url]})

        (document,) = map(json.loads, ledger.outbox.documents())
        assert (document["url"], sorted(document["categories"]["Url"])) == ("https://abc.com/Z", sorted(urls))
        assert len(list(ledger.findings.duplicates())) == 3


def test_a_document_stays_until_the_one_that_replaces_it_is_acknowledged(ledger):
    save(ledger, "a", "one")
    deliver(ledger)
    ledger.findings.take_baseline()
    save(ledger, "a", "one", index="news")

    assert deliver(ledger, rejected=["a"])[1] == 0
    assert list(ledger.outbox.undelivered()) == [("a", "news", "no"), ("a", "abc", None)]
    ledger.outbox.retry_rejected_and_held()
    assert deliver(ledger)[1] == 1
    assert ledger.outbox.count_by_index(delivered=True) == {"news": 1}
    assert list(ledger.findings.changes(1)) == [("moved", "a", "abc", "news", None)]


def test_a_change_on_the_way_is_sent_again(ledger):
    save(ledger, "a", "one")
    on_the_way = ledger.outbox.next_additions()
    save(ledger, "a", "two")
    ledger.outbox.acknowledge(on_the_way, {})

    assert [document["content"] for document in deliver(ledger)[0]] == ["two"]
    assert deliver(ledger) == ([], 0)


def test_only_pages_whose_text_would_vanish_are_doomed_and_can_be_spared(ledger):
    for url, content in [("kept", "same"), ("copy", "same"), ("gone", "own"), ("cut", "other")]:
        save(ledger, url, content)
    for url in ("kept", "gone"):
        add_links(ledger, url, run=2)
    ledger.pages.set_pending_deletion(ledger.urls.find("gone").id, "broken: 404")
    ledger.pages.mark_excluded(2, "cut off", unless_skipped_as=None)

    assert ledger.pages.doomed_by_site() == {"abc.com": (2, "cut")}
    ledger.pages.delete_pending(spare_doomed=True)
    assert list(ledger.outbox.held()) == [("cut", "cut off"), ("gone", "broken: 404")]
    assert ledger.pages.get(ledger.urls.find("copy").id) is None
    ledger.pages.delete_pending(spare_doomed=False)
    ledger.commit()
    assert [json.loads(document)["url"] for document in ledger.outbox.documents()] == ["kept"]
    assert ledger.database.value("SELECT count(*) FROM sources") == 1


def test_link_texts_follow_redirects_and_make_only_their_documents_pending(ledger):
    save(ledger, "a", "one", link_texts={"old": ["Rare", "Usual"]})
    save(ledger, "b", "two", link_texts={"c": ["Usual"]})
    save(ledger, "c", "three")
    ledger.urls.record(add_links(ledger, "old"), 1, Outcome.REDIRECT, "c")
    deliver(ledger)

    gather_link_texts(ledger.database)
    assert [(one["url"], one["link_text"]) for one in deliver(ledger)[0]] == [("c", ["Usual", "Rare"])]
    gather_link_texts(ledger.database)
    assert deliver(ledger) == ([], 0)


def test_orphans_are_found_and_dead_ends_forgotten(ledger):
    home = save(ledger, "home", "home")
    ledger.urls.record(add_links(ledger, "broken", parent=home.id, depth=1), 1, Outcome.BROKEN, "404")
    add_links(ledger, "unlinked", parent=home.id, depth=1)
    save(ledger, "unlinked", "text")
    add_links(ledger, "home", run=2)

    assert [record.url for batch in ledger.urls.orphans(2) for record, _ in batch] == ["broken", "unlinked"]
    assert {tally.fate: tally.urls for tally in ledger.findings.tallies(1)} == {"indexed": 2, "broken: 404": 1}
    ledger.urls.forget_dead_ends(2, time.time())
    assert [fate.url for fate in ledger.findings.fates(1)] == ["home", "unlinked"]


def test_a_sink_is_owed_what_it_has_not_acknowledged(ledger):
    sink = SinkOutbox(ledger, "table")
    gone, _ = save(ledger, "a", "one"), save(ledger, "b", "two")
    for batch in sink.updates():
        sink.acknowledge_updates(batch)
    save(ledger, "b", "three")
    ledger.pages.set_pending_deletion(gone.id, "broken: 404")
    ledger.pages.delete_pending(spare_doomed=False)
    ledger.commit()

    assert [(owed.url, owed.is_new) for batch in sink.updates() for owed in batch] == [("b", False)]
    assert [url for batch in sink.deletions() for url in batch.values()] == ["a"]


def test_others_see_the_work_and_can_leave_requests_during_a_transaction(open_ledger, ledger):
    save(ledger, "a", "one")
    add_links(ledger, "uncommitted")
    lease = Lease(ledger.live, ledger.database.session, "crawl", 30, lambda: (1, 1))
    other = open_ledger()
    other.live.request(["x", "x"])
    status = read_status(other)
    lease.end()

    assert (status.running, status.queue_by_site, status.undelivered) == (True, {"abc.com": 1}, 1)
    assert other.live.is_requested(["x"])
    assert (ledger.live.take_requests(), other.live.is_requested(["x"]), other.live.workers()) == (["x"], False, [])
