"""Interruptions, and an index or a disk that fails."""

import resource
import secrets
import signal
import sqlite3
import time
from contextlib import closing

import psutil
import pytest

from tests.support.loopback import basic_auth
from tests.support.project import wait_until
from tests.support.site import Reply, hub_and_leaves, page

IMPATIENT = ("-s", "SEARCHBOT_INDEX_PATIENCE=0.3")


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda s: s.name)
def test_an_interrupted_crawl_deletes_nothing_and_the_next_goes_on_from_there(serve, any_project, interruption):
    site = serve(hub_and_leaves(40), etags=False)
    project = any_project.configure(site)
    project.crawl()
    site.pages |= {f"/{n}": page(f"New {n}", f"Text of page {n}.") for n in range(40)} | {"/0": 404}
    site.hits.clear()

    with project.configure(delay=0.15).start_crawl("-s", "SEARCHBOT_INDEX_AFTER=0") as crawl:
        wait_until(lambda: "New 5" in project.field("title").values())
        workers = psutil.Process(crawl.pid).children()
        crawl.send_signal(interruption)
        _, stderr = crawl.communicate()
    if interruption != signal.SIGKILL:
        assert crawl.returncode == 1
        assert "The run was interrupted" in stderr
        assert "Traceback" not in stderr
    wait_until(lambda: all(not w.is_running() or w.status() == psutil.STATUS_ZOMBIE for w in workers))
    assert project.search("")["total"] == 41
    site.hits.clear()

    project.configure(delay=0).crawl()

    assert "/5" not in site.paths()
    assert project.field("title") == {"/": "Home", **{f"/{n}": f"New {n}" for n in range(1, 40)}}


def test_a_resumed_crawl_takes_a_second_look_at_what_it_can_check_cheaply(serve, project):
    site = serve(hub_and_leaves(8))
    project.configure(site, concurrency=1).crawl("-s", "CLOSESPIDER_PAGECOUNT=4")
    site.pages |= {"/0": page("Changed", links=["/new"]), "/new": page("New")}
    site.hits.clear()

    project.crawl()

    assert site.hits[1].path not in ("/", "/0")
    assert site.paths(304)[0] == "/"
    assert project.field("title")["/0"] == "Changed"
    assert len(project.paths()) == 10


def test_killed_workers_are_replaced_and_no_page_is_lost(serve, project):
    site = serve(hub_and_leaves(30))
    with project.configure(site, delay=0.05).start_crawl() as crawl:
        wait_until(lambda: len(site.paths()) > 10)
        workers = psutil.Process(crawl.pid).children()
        for worker in workers:
            worker.kill()
        assert crawl.wait() == 0

    assert workers
    assert len(project.paths()) == 31


def test_a_page_that_cannot_be_read_in_time_is_reported_and_keeps_its_last_good_version(serve, project):
    site = serve(hub_and_leaves(1))
    project.configure(site).crawl()
    site.pages["/0"] = page("New")

    project.crawl("-s", "SEARCHBOT_EXTRACT_TIMEOUT=0.0001")

    assert project.field("title")["/0"] == "Page 0"
    assert [row["detail"] for row in project.report()["failed"]] == ["reading it took more than 0.0001 s"]
    project.crawl()
    assert project.field("title")["/0"] == "New"


def test_a_full_disk_ends_the_crawl_with_a_message_and_the_next_one_completes(serve, project):
    site = serve(hub_and_leaves(60) | {f"/{n}": page(f"Page {n}", secrets.token_hex(20_000)) for n in range(60)})
    project.configure(site, boilerplate="off")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    result = project.crawl(code=1, preexec_fn=limit_file_size)

    assert "Check that the disk has room" in result.stderr
    project.crawl()
    assert len(project.paths()) == 61


def test_a_damaged_or_newer_ledger_is_named_and_left_alone(serve, project):
    project.configure(serve(hub_and_leaves(1))).crawl()
    ledger = project.state / "ledger.sqlite"
    data = ledger.read_bytes()

    ledger.write_bytes(data[:60] + (99).to_bytes(4) + data[64:])  # the header's user_version
    assert "written by a newer searchbot" in project.crawl(code=1).stderr
    ledger.write_bytes(b"not a database" * 100)
    assert "away and crawl again" in project.command("export", code=1).stderr


def test_an_absent_cluster_or_a_wrong_password_is_reported_before_the_first_request(serve, elastic_project, proxy):
    site = serve(hub_and_leaves(1))
    login = {"url": proxy.url, "username": "elastic", "password": "${PASSWORD}"}
    project = elastic_project.configure(site, elasticsearch=login)
    proxy.authorization = basic_auth("elastic", "right-secret")

    project.environment["PASSWORD"] = "wrong-secret"
    assert "secret" not in project.crawl("-L", "DEBUG", code=2).stderr
    proxy.down = True
    assert proxy.url in project.crawl(code=1).stderr
    assert site.hits == []

    proxy.down, project.environment["PASSWORD"] = False, "right-secret"
    log = project.crawl("-L", "DEBUG").stderr
    stored = b"".join(file.read_bytes() for file in project.state.iterdir()).decode("latin-1")
    for secret in ("right-secret", proxy.authorization.removeprefix("Basic ")):
        assert secret not in log + stored + str(site.hits)


def test_a_cluster_that_goes_away_mid_crawl_gets_its_documents_later(serve, elastic_project, proxy):
    def take_cluster_down(_):
        proxy.down = True
        return page("Last")

    site = serve(hub_and_leaves(3) | {"/2": take_cluster_down})
    project = elastic_project.configure(site, elasticsearch={"url": proxy.url})

    assert "did not reach the index" in project.crawl(*IMPATIENT, code=1).stderr

    proxy.down = False
    site.stop()
    project.command("apply")
    assert project.paths() == ["/", "/0", "/1", "/2"]


def test_throttling_and_a_size_limit_lose_no_document(serve, elastic_project, proxy):
    site = serve(hub_and_leaves(20) | {f"/{n}": page(f"Page {n}", "word " * 30_000) for n in range(20)})
    proxy.max_bytes, proxy.throttle_items = 1_000_000, 3

    project = elastic_project.configure(site, boilerplate="off", elasticsearch={"url": proxy.url})
    project.crawl()

    assert 413 in [bulk.status for bulk in proxy.bulks]
    assert len(project.paths()) == 21


def test_a_rejected_document_is_reported_stays_undelivered_and_keeps_its_old_place(serve, elastic_project, proxy):
    site = serve(hub_and_leaves(1) | {"/0": Reply(body=page("Large", "word " * 30_000))})
    project = elastic_project.configure(site, boilerplate="off", elasticsearch={"url": proxy.url})
    project.crawl()
    proxy.max_bytes = 50_000

    for _ in range(2):
        assert f"{site.url}/0: " in project.configure(routes=".->@_new").crawl(code=1).stderr
        assert project.field("index") == {"/": f"{project.name}_new", "/0": project.name}
    assert {row["url"] for row in project.report()["undelivered"]} == {f"{site.url}/0"}

    proxy.max_bytes = None
    project.command("apply")
    assert set(project.field("index").values()) == {f"{project.name}_new"}


def test_an_index_that_searchbot_did_not_create_stops_the_crawl_before_it_starts(serve, elastic_project, engine):
    site = serve(hub_and_leaves(1))
    engine.index(index=elastic_project.name, document={"mine": True}, refresh=True)

    assert elastic_project.name in elastic_project.configure(site).crawl(code=2).stderr

    assert site.hits == []
    assert engine.count(index=elastic_project.name)["count"] == 1


def test_a_kill_between_download_and_extraction_loses_no_page(serve, project):
    site = serve(hub_and_leaves(3), etags=False)
    with project.configure(site).start_crawl("-s", "SEARCHBOT_WORKERS=1") as crawl:
        wait_until(lambda: psutil.Process(crawl.pid).children())
        (worker,) = psutil.Process(crawl.pid).children()
        worker.suspend()
        time.sleep(1.5)  # several commits
        crawl.kill()
        worker.kill()

    project.crawl()

    assert len(project.paths()) == 4


def test_a_resumed_crawl_deletes_nothing_on_what_the_interrupted_one_saw(serve, project):
    site = serve(hub_and_leaves(8), etags=False)
    project.configure(site, concurrency=1).crawl()
    site.pages |= {"/0": 404, "/1": page("Hidden", head='<meta name="robots" content="noindex">')}
    project.crawl("-s", "CLOSESPIDER_PAGECOUNT=5")
    site.pages = hub_and_leaves(8)

    project.crawl()

    assert len(project.paths()) == 9


def test_a_crawl_that_goes_on_a_day_later_downloads_the_earlier_pages_again(serve, project):
    site = serve(hub_and_leaves(8), etags=False)
    project.configure(site, concurrency=1).crawl("-s", "CLOSESPIDER_PAGECOUNT=4")
    with closing(sqlite3.connect(project.state / "ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE runs SET started_at = '2020-01-01T00:00:00Z'")
    site.pages["/0"] = page("Changed")

    project.crawl()

    assert project.field("title")["/0"] == "Changed"
