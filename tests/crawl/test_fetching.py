"""Politeness, robots.txt and safe downloads. Times are only ever checked as lower bounds."""

import gzip
import os
import pty
from itertools import pairwise

import psutil
import pytest

from tests.support.project import wait_until
from tests.support.site import Reply, hub_and_leaves, page, redirect
from tests.support.tls import private_tls


def gaps(hits):
    return [later.time - earlier.time for earlier, later in pairwise(hits)]


def test_robots_txt_counts_behind_a_redirect_with_a_byte_order_mark_and_for_start_urls(serve, project):
    rules = "\ufeffUser-agent: searchbot\nDisallow: /1\nDisallow: /start\n\nUser-agent: *\nDisallow: /"
    site = serve(hub_and_leaves(2) | {"/robots.txt": redirect("/rules"), "/rules": rules})

    result = project.configure(start_urls=[site.url, f"{site.url}/start"]).crawl()

    assert site.paths() == ["/", "/0", "/rules"]
    assert "2  robots.txt: disallowed" in result.stderr


def test_a_site_whose_robots_txt_answers_503_is_not_crawled_and_loses_nothing(serve, project):
    site = serve(hub_and_leaves(2))
    project.configure(site).crawl()
    site.pages["/robots.txt"] = 503
    site.hits.clear()

    result = project.crawl(code=1)

    assert site.paths() == []
    assert project.paths() == ["/", "/0", "/1"]
    assert "HTTP 503 (for robots.txt)" in result.stderr


def test_crawl_delay_and_retry_after_pause_their_own_site_only(serve, project):
    refusals = iter([Reply(429, headers={"Retry-After": 3})])
    delayed = serve(hub_and_leaves(1) | {"/robots.txt": "User-agent: *\nCrawl-delay: 2"})
    limited = serve({"/": lambda _: next(refusals, page("Limited"))})
    free = serve({"/": page("Free")})

    project.configure(start_urls=[delayed.url, limited.url, free.url]).crawl()

    assert min(gaps(delayed.hits)) > 1.8
    assert gaps(limited.hits)[-1] > 2.9
    assert free.hits[-1].time < min(delayed.hits[-1].time, limited.hits[-1].time)
    assert len(project.documents()) == 4


def test_a_site_that_asks_for_a_very_long_pause_is_left_for_the_next_crawl(serve, project):
    site = serve(hub_and_leaves(5) | {"/0": Reply(429, headers={"Retry-After": 86400})})

    result = project.configure(site, concurrency=1).crawl(code=1)

    assert site.paths() == ["/", "/0"]
    assert "asks for a pause" in result.stderr


def test_concurrency_and_delay_are_kept(serve, project):
    site = serve({path: Reply(body=html, seconds=0.2) for path, html in hub_and_leaves(8).items()})

    project.configure(site, concurrency=3).crawl()
    assert site.most_active == 3

    site.hits.clear()
    project.configure(delay=0.3).crawl()
    assert sum(gaps(site.hits[1:])) > 8 * 0.3 - 0.15


def test_a_passing_failure_is_retried(serve, project):
    failures = iter([503, 500])
    project.configure(serve({"/": lambda _: next(failures, page("Home"))})).crawl()

    assert project.paths() == ["/"]


def test_downloads_are_bounded_before_and_after_decompression(serve, project):
    large = page("Large", "word " * 50_000)
    replies = {
        "/large": large,
        "/bomb": Reply(body=gzip.compress(large.encode()), headers={"Content-Encoding": "gzip"}),
        "/video": Reply(body=b"\0" * 50_000, headers={"Content-Type": "video/mp4"}),
    }
    site = serve({"/": page("Home", links=[*replies, "/photo.JPG"]), **replies})

    result = project.configure(site, max_bytes="100KB").crawl()

    assert project.paths() == ["/"]
    assert "2  failed: larger than max_bytes" in result.stderr
    assert "file type: video/mp4" in result.stderr
    assert "/photo.JPG" not in site.paths()


def test_an_untrusted_certificate_is_refused(serve, project, tmp_path):
    site = serve({"/": page("Home")}, tls=private_tls(tmp_path)[1])

    result = project.configure(site).crawl("-s", "RETRY_TIMES=0", code=1)

    assert site.hits == []
    assert "its TLS certificate is not trusted" in result.stderr


@pytest.fixture
def held_site(serve):
    """Its page /0 answers once `released` is set."""
    site = serve(hub_and_leaves(1))
    site.released = False
    site.pages["/0"] = lambda _: wait_until(lambda: site.released) or page("Late")
    yield site
    site.released = True


def test_a_crawl_listens_on_no_port_keeps_its_state_private_and_refuses_a_second_run(held_site, project):
    with project.configure(held_site).start_crawl() as crawl:
        wait_until(lambda: "/0" in held_site.paths())
        assert [c for c in psutil.Process(crawl.pid).net_connections() if c.status == psutil.CONN_LISTEN] == []
        assert "Another crawl or apply of the profile abc is running" in project.crawl(code=1).stderr
        assert "is running" in project.command("apply", code=1).stderr
        assert project.command("report").stdout
        held_site.released = True
        assert crawl.wait() == 0
    assert project.state.stat().st_mode & 0o077 == 0


def test_a_terminal_shows_progress(held_site, project):
    ours, theirs = pty.openpty()
    shown = b""
    with project.configure(held_site).start_crawl(stderr=theirs) as crawl:
        os.close(theirs)
        while b"2 URLs done, 0 waiting" not in shown:
            shown += os.read(ours, 4096)
        held_site.released = True
        while b"Indexed 2 documents" not in shown:
            shown += os.read(ours, 4096)
        assert crawl.wait() == 0
    os.close(ours)
    assert b"\r\x1b[KIndexed 2 documents" in shown


def test_a_site_that_refuses_everything_or_asks_for_a_day_between_requests_is_given_up(serve, project):
    refusing = serve({"/": lambda _: hub_and_leaves(60)["/"] if refusing.paths() == ["/"] else 503})
    refusing.fallback = 503
    sleepy = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 86400"})

    result = project.configure(start_urls=[refusing.url, sleepy.url]).crawl("-s", "RETRY_TIMES=0", code=1)

    assert len(refusing.paths()) < 40
    assert "it is down (HTTP 503)" in result.stderr
    assert "asks for 86400 s between requests" in result.stderr


def test_an_owner_can_switch_robots_txt_off(serve, project):
    site = serve(hub_and_leaves(1) | {"/robots.txt": "User-agent: *\nDisallow: /\nCrawl-delay: 86400"})

    project.configure(site, robots_txt="ignore").crawl()

    assert project.paths() == ["/", "/0"]
