import time
from contextlib import closing

import pytest

from searchbot.search.query.tree import MATCH_ALL
from searchbot.search.searcher import Results, Search
from searchbot.web import finder
from tests.support.site import page
from tests.web.served import serving

TEXT = "Turn the heap every week. " * 31_000  # 806 KB


@pytest.mark.parametrize("kind", ["project", "elastic_project"])
def test_replies_are_small_and_too_much_content_is_refused(kind, request, serve):
    pages = {f"/{n}": page(f"Book {n}", f"{TEXT}Sieve the compost {n}.") for n in range(13)}
    project = request.getfixturevalue(kind)
    project.configure(serve({"/": page("Home", "Welcome.", pages), **pages}), boilerplate="off").crawl()
    with serving(project, project.name) as server:
        reply = server.get("/api/search?q=compost&limit=100")
        assert len(reply.text) < 20_000
        assert sorted(hit["snippet"] for hit in reply.json["hits"]) == sorted(
            f"Sieve the compost {n}." for n in range(13)
        )
        refusal = server.get("/api/search?q=compost&limit=13&fields=content")
        assert refusal.status == 400
        assert "more than 10 MB" in refusal.json["error"]
        hits = server.get("/api/search?q=compost&limit=12&fields=content").json["hits"]
        assert [TEXT in hit["content"] for hit in hits] == [True] * 12
        assert server.get("/?q=compost").texts("//mark") == ["compost"] * 10
        assert server.get("/api/complete?q=siev").json == {"completions": ["sieve"]}


def test_an_index_that_keeps_giving_documents_is_not_down(monkeypatch):
    class Slow:
        def search(self, search):
            for _ in range(40):
                time.sleep(0.02)
                search.keep({})
            return Results(40, [], {})

        def close(self):
            pass

    monkeypatch.setattr(finder, "ANSWER_SECONDS", 0.4)
    with closing(finder._Watched("abc", Slow())) as watched:
        assert watched.search(Search(MATCH_ALL)).total == 40
