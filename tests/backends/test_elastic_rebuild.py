import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from searchbot.errors import BackendError


def changes_something(request):
    return request.method != "GET" and "/_search" not in request.path and "/_refresh" not in request.path


def test_a_rebuild_keeps_other_profiles_and_every_alias_with_no_outage(open_elastic, engine, unique):
    abc, xyz = open_elastic("abc"), open_elastic("xyz")
    own = [abc.put(f"a{number}") for number in range(20)]
    abc.store(*own)
    xyz.store(*(xyz.put(f"x{number}", mine=1) for number in range(250)))
    engine.indices.put_alias(index=f"{abc.news}_*", name=f"{unique}_by_hand")
    ((old_index, old),) = engine.indices.get_alias(index=abc.news).items()
    others = dict(xyz.backend.scan())
    finished = threading.Event()

    def keep_searching():
        seen = set()
        while not finished.is_set():
            seen.add((abc.search().total, xyz.search(index=xyz.news).total))
        return seen

    with ThreadPoolExecutor() as pool:
        searching = pool.submit(keep_searching)
        try:
            for _ in range(2):
                abc.backend.rebuild(abc.news, own)
        finally:
            finished.set()
    assert searching.result() == {(20, 250)}
    ((new_index, new),) = engine.indices.get_alias(index=f"{unique}*").items()
    assert new_index != old_index
    assert new == old
    assert dict(xyz.backend.scan()) == others


def test_a_rebuild_cut_off_after_any_change_leaves_one_whole_index_and_the_next_tidies_up(
    open_elastic, engine, proxy, unique
):
    abc, xyz, doomed = open_elastic("abc"), open_elastic("xyz"), open_elastic("abc", url=proxy.url, retry_timeout=0)
    abc.store(abc.put("v0"))
    xyz.store(xyz.put("x"))
    for step in itertools.count(1):
        before, countdown = abc.found(), itertools.count(step - 1, -1)

        def cut_off(request, countdown=countdown):
            proxy.down = changes_something(request) and next(countdown) == 0

        proxy.down, proxy.intercept = False, cut_off
        try:
            doomed.backend.rebuild(abc.news, [abc.put(f"v{step}")])
            break
        except BackendError:
            assert abc.found() in (before, [f"v{step}"])
            assert xyz.found() == ["x"]
    assert step > 4
    assert (abc.found(), xyz.found()) == ([f"v{step}"], ["x"])
    assert len(engine.indices.get(index=f"{unique}*")) == 1


def test_a_rebuild_gives_way_to_another_profiles_write(open_elastic, engine, proxy, unique):
    abc, xyz = open_elastic("abc", url=proxy.url), open_elastic("xyz")
    abc.store(abc.put("old"))
    xyz.store(xyz.put("x"))

    def write_during_the_copy(request):
        if request.is_bulk and xyz.id("x") in request.ids:
            xyz.backend.write([xyz.put("x", title="changed")])

    proxy.intercept = write_during_the_copy
    with pytest.raises(BackendError, match="while another profile is changing it"):
        abc.backend.rebuild(abc.news, [abc.put("new")])
    assert (abc.found(), xyz.found("changed")) == (["old"], ["x"])
    assert len(engine.indices.get(index=f"{unique}*")) == 1


def test_a_rebuild_survives_lost_replies_and_spares_an_index_named_like_a_leftover(open_elastic, engine, proxy):
    abc = open_elastic(url=proxy.url)
    lookalike = f"{abc.news}_searchbot_mine"
    engine.indices.create(index=lookalike)
    seen = set()

    def lose_the_first_reply(request):
        attempt = (request.method, request.path, request.body)
        if attempt not in seen and changes_something(request):
            seen.add(attempt)
            proxy.forward(request)
            return 504, b""
        return None

    proxy.intercept = lose_the_first_reply
    abc.store(abc.put("old"))
    abc.backend.rebuild(abc.news, [abc.put("new")])
    assert abc.found() == ["new"]
    assert set(engine.indices.get(index=f"{abc.news}*")) == {lookalike, *engine.indices.get(index=abc.news)}


def test_another_profiles_write_just_before_the_swap_is_not_lost(open_elastic, proxy):
    abc, xyz = open_elastic("abc", url=proxy.url), open_elastic("xyz")
    abc.store(abc.put("old"))
    xyz.store(xyz.put("gone"))

    def write_after_the_last_check(request):
        if request.path == "/_aliases" and b"remove" in request.body:
            assert xyz.backend.write([xyz.put("late"), xyz.delete("gone")]) == {}

    proxy.intercept = write_after_the_last_check
    abc.backend.rebuild(abc.news, [abc.put("new")])
    xyz.backend.refresh()
    assert (abc.found(), xyz.found()) == (["new"], ["late"])


def test_a_write_that_went_to_the_old_index_is_sent_again_after_the_swap(open_elastic, proxy):
    abc, xyz = open_elastic("abc"), open_elastic("xyz", url=proxy.url)
    abc.store(abc.put("old"))
    xyz.store(xyz.put("x"))

    def lose_it_with_the_old_index(request):
        if not request.is_bulk:
            return None
        proxy.intercept = None
        abc.backend.rebuild(abc.news, [abc.put("new")])
        return 200, {"items": [{"index": {"status": 201}}]}

    proxy.intercept = lose_it_with_the_old_index
    xyz.store(xyz.put("late"))
    assert xyz.found() == ["late", "x"]
