import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from searchbot.errors import BackendSetupError


def urls(engine, target, **search):
    return sorted(hit["_source"]["url"][-1] for hit in engine.search(index=target, **search)["hits"]["hits"])


def test_plain_rest_calls_search_and_facet_through_the_aliases(open_elastic, engine):
    abc, xyz = open_elastic("Abc"), open_elastic("xyz")
    abc.store(
        abc.put("a", title="Budget", categories={"Forum": ["Tips/Tricks Forum"]}),
        abc.put("b", headings=["budget"], categories={"Forum": ["Tips/Tricks Forum", "2024-01-01"]}),
        abc.put("c", abstract="büdget"),
        abc.put("d", into=abc.docs, content="the budget"),
        abc.put("e", content="other"),
    )
    xyz.store(xyz.put("x", content="budget"))
    assert urls(engine, abc.news, q="budget") == ["a", "b", "c", "x"]
    assert urls(engine, f"searchbot-{abc.name.lower()}", q="budget") == ["a", "b", "c", "d"]
    facet = engine.search(index=abc.news, aggs={"f": {"terms": {"field": "categories.Forum"}}})["aggregations"]["f"]
    assert facet["buckets"] == [{"key": "Tips/Tricks Forum", "doc_count": 2}, {"key": "2024-01-01", "doc_count": 1}]


def test_extra_keys_do_not_grow_the_mapping(open_elastic, engine):
    abc = open_elastic()
    abc.store(abc.put("a"))
    before = engine.indices.get_mapping(index=abc.news).body
    abc.store(abc.put("b", **{f"meta{number}": {"x": number} for number in range(1100)}))
    assert engine.indices.get_mapping(index=abc.news).body == before


@pytest.mark.parametrize("kind", ["index", "alias"])
def test_a_name_that_is_someone_elses_is_never_touched(open_elastic, engine, unique, kind):
    abc = open_elastic()
    engine.indices.create(**{"index": abc.news} if kind == "index" else {"index": unique, "aliases": {abc.news: {}}})
    engine.index(index=abc.news, id=abc.id("a"), document={"url": "z", "profile": abc.name})
    with pytest.raises(BackendSetupError, match=f"{abc.news} .* is taken"):
        abc.backend.check([abc.docs, abc.news])
    with pytest.raises(BackendSetupError, match="is taken"):
        abc.backend.rebuild(abc.news, [])
    assert list(abc.backend.write([abc.delete("a"), abc.put("b", into=abc.docs), abc.put("c")])) == [0, 2]
    engine.indices.refresh(index=abc.news)
    assert urls(engine, abc.news) == ["z"]
    assert (abc.counts(), abc.found(index=abc.news)) == ({abc.docs: 1}, [])


def test_a_name_that_no_index_can_have_is_refused(open_elastic, unique):
    abc = open_elastic()
    names = [unique + ending for ending in ("*", ",b", "A", " b", "/b", "x" * 250)]
    with pytest.raises(BackendSetupError, match="cannot name an index"):
        abc.backend.check(names[:1])
    assert list(abc.backend.write([abc.put("a", into=name) for name in [*names, abc.news]])) == [0, 1, 2, 3, 4, 5]


def test_profiles_whose_names_differ_only_in_case_do_not_take_each_others_alias(open_elastic):
    first, second = open_elastic("abc"), open_elastic("ABC")
    first.store(first.put("a"))
    with pytest.raises(BackendSetupError, match="more than letter case"):
        second.store(second.put("b"))
    assert first.found() == ["a"]


def test_an_index_deleted_mid_crawl_is_never_created_by_a_bulk_request(open_elastic, engine, proxy):
    abc = open_elastic(url=proxy.url)
    abc.store(abc.put("a"))
    before = abc.backend.index_stats()[abc.news]
    (index,) = engine.indices.get(index=abc.news)

    def delete_just_before(request):
        if request.is_bulk:
            engine.indices.delete(index=index)

    proxy.intercept = delete_just_before
    assert list(abc.backend.write([abc.delete("a"), abc.put("b")])) == [1]
    assert not engine.indices.exists(index=abc.news)
    proxy.intercept = None
    abc.store(abc.put("b"))
    assert abc.found() == ["b"]
    assert abc.backend.index_stats()[abc.news].generation != before.generation


def test_two_profiles_that_create_an_index_at_the_same_moment_share_it(open_elastic, engine, proxy, unique):
    profiles = [open_elastic(name, url=proxy.url) for name in ("abc", "xyz")]
    both_creating = threading.Barrier(2, timeout=60)

    def meet(request):
        if request.method == "PUT" and request.path.startswith(f"/{unique}"):
            both_creating.wait()

    proxy.intercept = meet
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda profile: profile.store(profile.put(profile.name[0])), profiles))
    assert [profile.found() for profile in profiles] == [["a"], ["x"]]
    assert len(engine.indices.get(index=f"{unique}*")) == 1


def test_an_index_with_its_own_file_is_outdated_only_by_a_change_of_meaning(open_elastic, mappings):
    abc = open_elastic()
    abc.store(abc.put("a", title="running"), abc.put("b", into=abc.docs, title="running"))
    content = json.loads((mappings / "default.json").read_text())
    resaved = json.dumps(content, indent=1, sort_keys=True)
    (mappings / "default.json").write_text(resaved, encoding="utf-8-sig", newline="\r\n")
    assert abc.backend.outdated() == []
    content["mappings"]["properties"]["title"] = {"type": "text", "analyzer": "english"}
    (mappings / f"{abc.news}.json").write_text(json.dumps(content), encoding="utf-16")
    assert abc.backend.outdated() == [abc.news]
    abc.backend.rebuild(abc.news, [abc.put("a", title="running")])
    assert (abc.found('"run"'), abc.backend.outdated()) == (["a"], [])


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (b'"dynamic": false,', b'"dynamic": false, // no', "not valid JSON"),
        (b'"mappings"', b'"mapings"', "top level"),
        (b'"host"', b'"h\xf6st"', "Save it as UTF-8"),
        (b'"profile": { "type": "keyword" }', b'"profile": { "type": "text" }', "not a keyword field"),
        (b'"size": { "type": "long" }', b'"size": { "type": "lung" }', "the cluster refuses it .*lung"),
    ],
)
def test_a_broken_mapping_file_is_reported_with_its_line(open_elastic, mappings, old, new, complaint):
    abc = open_elastic()
    good = (mappings / "default.json").read_bytes()
    (mappings / f"{abc.news}.json").write_bytes(good.replace(old, new))
    line = good[: good.index(old)].count(b"\n") + 1
    for use in (abc.backend.check, lambda: abc.store(abc.put("a"))):
        with pytest.raises(BackendSetupError, match=rf"{abc.news}\.json:{line}: .*{complaint}"):
            use()


def test_check_creates_nothing(open_elastic, engine, unique):
    abc = open_elastic()
    abc.backend.check([abc.news])
    assert engine.indices.get(index=f"*{unique}*").body == {}
