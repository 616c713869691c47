import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support.project import Project, wait_until
from tests.support.site import Reply, hub_and_leaves
from tests.web.served import serving

PASSWORD = "hunter2-secret"


def with_cluster(crawled, name, cluster):
    Project(crawled.folder, name).configure(
        cluster, elasticsearch={"url": cluster.url, "username": "elastic", "password": PASSWORD}
    )


def test_it_serves_while_a_crawl_fills_the_index(project, serve):
    site, statuses = serve(hub_and_leaves(30)), set()
    with serving(project.configure(site), "abc") as server:
        assert server.get("/api/search").json["total"] == 0
        with project.start_crawl("-s", "SEARCHBOT_INDEX_AFTER=0") as crawl:
            while crawl.poll() is None:
                statuses |= {server.as_owner(path).status for path in ("/?q=page", "/owner/")}
                time.sleep(0.02)
        assert (crawl.returncode, statuses) == (0, {200})
        wait_until(lambda: server.get("/api/search").json["total"] == 31)


def test_a_failing_cluster_is_named_by_its_profile_only_and_the_rest_is_searched(crawled, serve):
    cluster = serve({})
    cluster.fallback = Reply(401)
    with_cluster(crawled, "locked", cluster)
    with serving(crawled, "locked", "abc") as server:
        paths = ("/?q=bay", "/api/search?q=bay", "/?q=bay&profile=locked", "/api/search?profile=locked")
        results, answer, no_results, no_answer = responses = [server.get(path) for path in paths]
        assert "wants other credentials" in server.log()
        assert PASSWORD not in server.log()
    assert [response.status for response in responses] == [200, 200, 503, 503]
    assert "Results from locked are missing" in results.text
    assert (answer.json["total"], answer.json["unavailable"]) == (24, ["locked"])
    assert "The index of locked is not answering" in no_results.text
    assert "The index of locked is not answering" in no_answer.json["error"]
    assert not [r for r in responses if PASSWORD in r.text or cluster.host in r.text]


def test_a_hung_cluster_holds_up_neither_other_profiles_nor_later_searches(crawled, serve):
    cluster, released = serve({}), threading.Event()
    cluster.fallback = lambda _: released.wait() and 401
    with_cluster(crawled, "hung", cluster)
    with serving(crawled, "hung", "abc") as server, ThreadPoolExecutor() as threads:
        try:
            waiting = threads.submit(server.get, "/api/search?q=bay")
            wait_until(lambda: cluster.hits)
            assert server.get("/api/search?q=bay&profile=abc").json["total"] == 24
            assert not waiting.done()
            assert waiting.result().json["unavailable"] == ["hung"]
            asked = len(cluster.hits)
            assert server.get("/api/search?q=bay").json["unavailable"] == ["hung"]
            assert len(cluster.hits) == asked
        finally:
            released.set()


def test_an_index_that_comes_back_is_searched_again(server, crawled):
    index = crawled.folder / "data" / "shed" / "index"
    away = index.rename(index.with_name("away"))
    index.write_text("not a folder")
    try:
        wait_until(lambda: server.get("/api/search").json.get("unavailable") == ["shed"], 5)
    finally:
        index.unlink()
        away.rename(index)
    wait_until(lambda: "unavailable" not in server.get("/api/search").json)
    assert "shed can be searched again" in server.log()


def test_a_cluster_is_served_like_the_embedded_index(elastic_project, serve):
    elastic_project.configure(serve(hub_and_leaves(12))).crawl()
    with serving(elastic_project, elastic_project.name) as server:
        assert server.get("/?q=text&page=2").texts("//mark") == ["Text", "Text"]
        assert server.get("/api/complete?q=welc").json == {"completions": ["welcome"]}
        printed = elastic_project.search("welcome")
        assert server.get(f"/api/search?q=welcome&fields={','.join(printed['hits'][0])}").json == printed
