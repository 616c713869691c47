"""Many workers reach what one does."""

from tests.support.site import page
from tests.workers.fleet import ending, start_at


def test_a_dead_section_a_long_pager_and_old_builds_cost_no_page(serve, shared_project, start_worker):
    sites = [serve({}, address=f"127.0.1.{n + 1}") for n in range(2)]
    project = start_at(shared_project, sites)
    del project.options["delay"]
    project.configure()
    dead = dict.fromkeys((f"/dead/{n}" for n in range(40)), 503)

    for build in (1, 2):
        for host, site in enumerate(sites):
            site.hits.clear()
            site.pages |= dead | {f"/about?v={build}": page(f"About {host}")}
            site.pages["/"] = page(f"Home {host}", links=[*dead, f"/about?v={build}", "/page/0"])
            for n in range(20):
                site.pages[f"/page/{n}"] = page(f"Gallery {host}", links=[f"/item/{n}", f"/page/{n + 1}"])
                site.pages[f"/item/{n}"] = page(f"Item {n} of {host}")
        for worker in [start_worker(project), start_worker(project)]:
            assert "was not crawled to the end" not in ending(worker)[1]

        expected = ["/", f"/about?v={build}", "/page/0", *(f"/item/{n}" for n in range(20))]
        assert sorted(project.paths()) == sorted(expected * 2)
    assert "/about?v=1" not in sites[0].paths()
