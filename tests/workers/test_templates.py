import pytest

from tests.crawl.test_templates import NAMES, clean_texts, texts, wiki
from tests.support.project import wait_until
from tests.workers.fleet import ending, start_at, status

PIPELINE = "class Mark:\n    def process_item(self, item):\n        return item | {'seen': item['title']}\n"


@pytest.mark.parametrize("pipelines", ["{}", '{"own.Mark": 300}'])
def test_the_leader_learns_the_templates_of_all_workers_sites(serve, shared_project, start_worker, pipelines):
    sites = [serve(wiki(banner=f"From the wiki of port {n}"), address=f"127.0.1.{n + 1}") for n in range(2)]
    project = start_at(shared_project, sites)
    (project.folder / "own.py").write_text(PIPELINE)
    last = sites[0].pages["/Gates"]

    def once_both_have_joined(hit):
        wait_until(lambda: len(status(project).workers) == 2)
        return last

    sites[0].pages["/Gates"] = once_both_have_joined
    workers = [start_worker(project, "-s", f"ITEM_PIPELINES={pipelines}") for _ in range(2)]

    assert [ending(worker)[0] for worker in workers] == [0, 0]
    assert texts(project) == 2 * clean_texts(["Home", *NAMES])
    if pipelines != "{}":
        assert all(document["seen"] == document["title"] for document in project.documents())
