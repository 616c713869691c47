from tests.crawl.test_shapes import NAMES, NOINDEX
from tests.support.site import page, prose
from tests.workers.fleet import ending, start_at


def test_the_leader_makes_spot_checks_for_all_workers_sites(serve, shared_project, start_worker):
    items = {f"/item?id={n}&x=1": page(f"Item {n}", prose(n), head=NOINDEX * (n < 25)) for n in range(50)}
    histories = {f"/w?title={name}&action=history": page(name, "Nothing.", head=NOINDEX) for name in NAMES[:60]}
    sites = [
        serve({"/": page(f"Home {n}", "Welcome.", pages), **pages}, address=f"127.0.1.{n + 1}")
        for n, pages in enumerate([items, histories])
    ]
    project = start_at(shared_project, sites)

    workers = [start_worker(project) for _ in range(2)]

    assert [ending(worker)[0] for worker in workers] == [0, 0]
    assert len(project.documents()) == 2 + 25
    assert len(sites[1].paths()) < 45
