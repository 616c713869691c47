import math

import pytest

from searchbot.errors import BackendError, BackendSetupError


@pytest.fixture
def abc(open_elastic, proxy):
    return open_elastic(url=proxy.url)


@pytest.fixture
def quick_to_fail(open_elastic, proxy):
    return open_elastic(url=proxy.url, retry_timeout=0.2)


def test_only_throttled_items_are_sent_again(abc, proxy):
    proxy.throttle_items = 1
    abc.store(abc.put("a"), abc.put("b"), abc.put("c"))
    assert [bulk.ids for bulk in proxy.bulks] == [[abc.id("a"), abc.id("b"), abc.id("c")], [abc.id("a")]]
    assert abc.found() == ["a", "b", "c"]


def test_a_throttled_change_does_not_overtake_a_later_one(abc, proxy):
    proxy.throttle_items = 1
    abc.store(abc.put("a", title="old"), abc.put("a", title="new"))
    assert abc.found("new") == ["a"]


def test_a_throttled_request_is_sent_again(abc, proxy):
    proxy.throttle_requests = 2
    abc.store(abc.put("a"))
    assert [bulk.status for bulk in proxy.bulks] == [429, 429, 200]


def test_endless_throttling_ends_in_rejections_or_an_error_after_few_attempts(quick_to_fail, proxy):
    proxy.throttle_items = math.inf
    rejections = quick_to_fail.backend.write([quick_to_fail.put(key, content="x " * 400_000) for key in "abcdefgh"])
    assert list(rejections) == list(range(8))
    assert "too busy" in rejections[7]
    assert len(proxy.bulks) <= 2 * 4  # two requests at once
    proxy.throttle_requests = math.inf
    with pytest.raises(BackendError, match="HTTP 429"):
        quick_to_fail.backend.write([quick_to_fail.put("a")])


def test_too_large_requests_are_split_and_the_size_is_remembered(abc, proxy):
    abc.store(abc.put("p0"))  # the mappings and the stored template are larger than the limit
    proxy.max_bytes = 20_000
    changes = [abc.put(f"p{number}", content="word " * 500) for number in range(30)]
    rejections = abc.backend.write([*changes[:9], abc.put("huge", content="word " * 5000), *changes[9:]])
    assert list(rejections) == [9]
    assert "too large" in rejections[9]
    assert abc.counts() == {abc.news: 30}
    proxy.requests.clear()
    abc.store(*changes)
    assert {bulk.status for bulk in proxy.bulks} == {200}
    assert len(proxy.bulks) < 15


def test_a_large_write_goes_in_shares_and_each_rejection_keeps_its_position(abc, proxy):
    changes = [abc.put(f"p{number}", content=" " * 300_000) for number in range(16)]
    for position in (1, 6, 15):
        changes[position] = abc.put(f"p{position}", content=" " * 300_000, size="many")
    assert sorted(abc.backend.write(changes)) == [1, 6, 15]
    assert [len(bulk.ids) for bulk in proxy.bulks] == [4, 4, 4, 4]
    assert abc.counts() == {abc.news: 13}


def test_a_short_outage_is_waited_out(abc, proxy):
    failures = [(502, b"<html>Bad gateway"), (503, b"\xff")]
    proxy.intercept = lambda request: failures.pop() if request.is_bulk and failures else None
    abc.store(abc.put("a"))
    assert (failures, abc.found()) == ([], ["a"])


def test_a_long_outage_is_an_error_and_never_an_empty_index(quick_to_fail, proxy):
    backend = quick_to_fail.backend
    quick_to_fail.store(quick_to_fail.put("a"))
    proxy.down = True
    uses = [backend.index_stats, backend.outdated, quick_to_fail.search, lambda: list(backend.scan())]
    for use in [*uses, lambda: backend.write([quick_to_fail.put("b")])]:
        with pytest.raises(BackendError, match="Cannot reach") as raised:
            use()
        assert not isinstance(raised.value, BackendSetupError)
    proxy.down = False
    quick_to_fail.store(quick_to_fail.put("b"))
    assert quick_to_fail.found() == ["a", "b"]


def test_an_answer_from_only_some_shards_is_an_error(quick_to_fail, proxy):
    def lose_a_shard(request):
        status, answer = proxy.forward(request)
        if "hits" in answer:
            answer["_shards"]["total"] += 1
        return status, answer

    quick_to_fail.store(quick_to_fail.put("a"))
    proxy.intercept = lose_a_shard
    for use in (quick_to_fail.search, quick_to_fail.counts, lambda: list(quick_to_fail.backend.scan())):
        with pytest.raises(BackendError, match="some shards"):
            use()


def test_lacking_the_privilege_to_store_the_template_costs_no_document(abc, proxy):
    refusal = (403, {"error": {"type": "security_exception", "reason": "unauthorized"}})
    proxy.intercept = lambda request: refusal if request.path.startswith("/_scripts") else None
    abc.store(abc.put("a"))
    assert abc.found() == ["a"]
    assert 403 in {request.status for request in proxy.requests}
