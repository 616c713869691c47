"""A search reads only the documents that it shows, and few at a time."""

import json

import pytest

from searchbot.search.merge import search_all
from searchbot.search.query.parser import parse_query
from searchbot.search.searcher import Search
from tests.support.faulty_proxy import FaultyProxy


def fill(profile, count, year=2000, prefix=""):
    profile.store(
        *(
            profile.put(f"{prefix}{n}", content=f"Bay {n}", modified=f"{year + 2 * n}-01-01T00:00:00Z")
            for n in range(count)
        )
    )


def test_a_long_page_keeps_its_order_its_snippets_and_what_was_asked_for(abc):
    fill(abc, 25)
    hits = abc.search("bay", limit=23, offset=1, sort="date", keep=lambda document: {"size": document["size"]}).hits
    assert [(hit.document, hit.snippet) for hit in hits] == [({"size": 1}, f"Bay {n}") for n in range(23, 0, -1)]


def test_a_page_that_stands_in_two_indices_is_read_from_each(abc):
    abc.store(abc.put("a", content="Old"), abc.put("a", abc.docs, content="New"))
    assert sorted(hit.document["content"] for hit in abc.search(limit=50).hits) == ["New", "Old"]


@pytest.mark.parametrize("sort", ["date", "relevance"])
def test_a_deep_page_of_two_profiles_reads_only_its_own_documents(open_profile, open_embedded, sort):
    abc, xyz, read = open_profile(), open_embedded("Xyz"), []
    fill(abc, 20, 1960)
    fill(xyz, 15, 1961, "x")
    abc.store(abc.put("undated", content="Bay", modified=None))
    backends, query = [abc.backend, xyz.backend], parse_query("bay")
    whole = [hit.document for hit in search_all(backends, Search(query, limit=50, sort=sort)).hits]
    page = search_all(backends, Search(query, limit=3, offset=25, sort=sort, keep=lambda d: read.append(d) or d))
    assert [hit.document for hit in page.hits] == whole[25:28]
    assert (page.total, len(whole), len(read)) == (36, 36, 3)
    if sort == "date":
        dates = [document["modified"] or "" for document in whole]
        assert dates == sorted(dates, reverse=True)


@pytest.fixture
def proxy(cluster_url):
    with FaultyProxy(cluster_url) as proxy:
        yield proxy


def edit_hits(proxy, edit):
    def intercept(request):
        if "/_search" in request.path:
            status, answer = proxy.forward(request)
            edit(answer.get("hits", {}).get("hits", []))
            return status, answer
        return None

    proxy.intercept = intercept


def drop_empty_fields(hits):
    """As Elasticsearch 8.6 to 8.15 do."""
    for hit in hits:
        if "_source" in hit:
            hit["_source"] = {key: value for key, value in hit["_source"].items() if value not in ([], {})}


def test_a_cluster_sends_ten_documents_at_most_in_one_answer(open_elastic, proxy):
    abc, counts = open_elastic(url=proxy.url), []
    fill(abc, 25)
    edit_hits(proxy, lambda hits: counts.append(sum("_source" in hit for hit in hits)))
    assert [len(abc.search("bay", limit=limit).hits) for limit in (10, 100)] == [10, 25]
    assert [count for count in counts if count] == [10, 10, 10, 5]


@pytest.mark.parametrize("limit", [10, 100])
def test_a_hit_has_the_empty_fields_that_the_engine_drops(open_elastic, proxy, limit):
    abc = open_elastic(url=proxy.url)
    abc.store(change := abc.put("a"))
    edit_hits(proxy, drop_empty_fields)
    assert [hit.document for hit in abc.search(limit=limit).hits] == [json.loads(change.source)]
