"""Failing URLs do not hold up healthy ones, and a failing site is not pressed. All with the default delay."""

import time

import pytest

from tests.support.site import Reply, page

FAULTS = {
    "503": 503,
    "500": 500,
    "reset": Reply(headers={"Content-Length": 99, "Connection": "close"}),
    "timeout": Reply(503, seconds=1.5),
    "short pause": Reply(503, headers={"Retry-After": 1}),
    "long pause": Reply(503, headers={"Retry-After": 120}),
    "very long pause": Reply(503, headers={"Retry-After": 86400}),
}


@pytest.fixture
def project(project):
    del project.options["delay"]
    return project


def home_of(dead, healthy, fault):
    pages = dict.fromkeys(dead, fault) | {path: page(f"Page {path}") for path in healthy}
    return {"/": page("Home", links=pages), **pages}


def dead_before_last_healthy(site):
    paths = [hit.path for hit in site.hits]
    last = max(paths.index(path) for path in paths if path.startswith("/ok/"))
    return sum(path.startswith("/dead/") for path in paths[:last])


@pytest.mark.parametrize("fault", FAULTS)
def test_a_dead_section_waits_at_the_back_in_this_crawl_and_the_next(serve, project, fault):
    dead, healthy = [f"/dead/{n}" for n in range(40)], [f"/ok/{n}" for n in range(50)]
    site = serve(home_of(dead, healthy, FAULTS[fault]))
    project.configure(site, timeout=1, concurrency=8)

    for most in (16, 0):
        site.hits.clear()
        assert "Failed 40 URLs" in project.crawl().stderr
        assert project.paths() == sorted(["/", *healthy])
        assert dead_before_last_healthy(site) <= most
        assert set(dead) <= set(site.paths())

    site.pages |= {path: page(f"Back {path}") for path in dead}
    project.crawl()
    assert len(project.paths()) == 91


def test_many_dead_urls_that_look_like_the_healthy_ones_cost_none_of_them(serve, project):
    healthy = [f"/{n}" for n in range(300, 320)]
    site = serve(home_of([f"/{n}" for n in range(300)], healthy, 503))

    assert "Most pages failed: 300" in project.configure(site).crawl(code=1).stderr

    assert project.paths() == ["/", *healthy]
    assert len(site.paths()) < 450


@pytest.mark.parametrize("fault", [503, 500, Reply(503, headers={"Retry-After": 86400})], ids=["503", "500", "pause"])
def test_a_site_that_goes_down_is_left_after_a_few_requests(serve, project, fault):
    home = page("Home", links=[f"/{n}" for n in range(200)])
    site = serve({"/": lambda _: home if site.paths() == ["/"] else fault})
    site.fallback = fault

    result = project.configure(site).crawl("-s", "RETRY_TIMES=0", code=1)

    assert "was not crawled to the end" in result.stderr
    assert len(site.paths()) < 25


@pytest.mark.parametrize("status", [429, 503])
def test_a_site_with_a_rate_limit_is_slowed_down_and_crawled_whole(serve, project, status):
    pages, answered = home_of([], [f"/{n}" for n in range(20)], None), [0.0]

    def limited(hit):
        if time.monotonic() - answered[-1] < 0.05:
            return status
        answered.append(time.monotonic())
        return pages[hit.path]

    site = serve(dict.fromkeys(pages, limited))

    project.configure(site).crawl("-s", "RETRY_TIMES=5")

    assert len(project.paths()) == 21
    assert len(site.paths(status)) < 40
