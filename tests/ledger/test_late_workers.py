import secrets
from contextlib import closing

import pytest

from searchbot.backends.connection import Connection
from searchbot.backends.contract import Change
from searchbot.backends.elastic import ElasticBackend
from searchbot.ledger import Ledger
from searchbot.ledger.database import LedgerLostError
from searchbot.ledger.live import Lease
from searchbot.ledger.sharing import Leftovers, SiteState
from searchbot.profile.locations import shipped_mappings


@pytest.fixture
def join(postgresql_url):
    profile, workers = f"late{secrets.token_hex(4)}", []

    def start():
        ledger = Ledger(postgresql_url, profile, "share")
        workers.append((ledger, Lease(ledger.live, ledger.database.session, "crawl", 30, lambda: (0, 0))))
        ledger.join_workers(ledger.sharing.lock_for_sync)
        return ledger

    yield start
    for ledger, lease in workers:
        lease.end()
        ledger.close()


def test_a_late_worker_loses_its_site_and_what_it_had_not_committed(join):
    late, successor = join(), join()
    late.sharing.announce(["abc.com"])
    assert list(late.sharing.claim(5)) == ["abc.com"]
    late.sharing.note({"abc.com": SiteState(Leftovers([7, 8]), gap=60, pause=0)})
    late.commit()
    late.runs.set_fact("result", "old")
    assert successor.sharing.claim(5) == {}

    late.live.expire(late.database.session)
    successor.commit()
    (state,) = successor.sharing.claim(5).values()
    successor.runs.set_fact("result", "new")  # would wait for ever if the late one kept its locks
    successor.commit()

    assert (state.leftovers.leased, state.pause) == ([7, 8], pytest.approx(60, abs=10))
    with pytest.raises(LedgerLostError):
        late.commit()
    assert successor.runs.fact("result") == "new"


def test_an_expired_lease_stops_a_commit_before_anyone_has_noticed(join):
    late = join()
    late.live.expire(late.database.session)
    with pytest.raises(LedgerLostError, match="lease ran out"):
        late.commit()


def test_a_late_leaders_request_cannot_overwrite_a_newer_document(join, cluster_url, unique):
    sharing = join().sharing
    earlier, later = sharing.version(), sharing.version()

    def change(title, version):
        source = f'{{"url": "http://abc.com/", "profile": "{unique}", "index": "{unique}", "title": "{title}"}}'
        return Change(unique, "id", title and source.encode(), version)

    with closing(ElasticBackend(unique, Connection(cluster_url), shipped_mappings())) as backend:
        assert backend.write([change("New", later)]) == {}
        assert backend.write([change("Old", earlier)])
        assert backend.write([change(None, earlier)])
        assert [document["title"] for _, document in backend.scan()] == ["New"]
        assert backend.write([change("Unshared", None)]) == {}
