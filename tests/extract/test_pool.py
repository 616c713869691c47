"""The extraction processes, when pages queue at them."""

import asyncio

import pytest

from searchbot.extract.pool.extractors import ExtractionError, ExtractorPool
from searchbot.extract.pool.jobs import Job
from searchbot.indexing.documents import decode_extract
from searchbot.rules.pages.regions import TextRules

FAULTY_PARSER = """
import os, signal, time
from searchbot.extract import page
def extract(body, *rest, extract=page.extract):
    with open(__file__ + ".log", "a") as log:
        print(len(body), file=log)
    if body == b"crash":
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep({b"hang": 100, b"slow": 1}.get(body, 0))
    return extract(body, *rest)
page.extract = extract
"""


@pytest.fixture(autouse=True)
def faulty_parser(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(FAULTY_PARSER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


async def read(pool, text, content_type="text/html"):
    try:
        extract = await pool.extract(Job(text.encode(), content_type, "http://abc.com/", TextRules(), "page"))
    except ExtractionError as error:
        return str(error)
    return decode_extract(extract).content


def with_pool(use, size, seconds=60):
    async def run():
        pool = ExtractorPool(size, seconds)
        try:
            return await use(pool)
        finally:
            pool.close()

    return asyncio.run(run())


@pytest.mark.parametrize("size", [1, 2])
def test_a_page_that_hangs_or_crashes_costs_none_of_those_that_queue_around_it(size):
    texts = [f"Page {number}" + " word" * 30_000 * (number % 3) for number in range(40)]
    texts[3], texts[5], texts[6], texts[20] = "crash", "hang", "crash", "crash"
    causes = {"crash": "reading it crashed the parser", "hang": "reading it took more than 5 s"}

    results = with_pool(lambda pool: asyncio.gather(*(read(pool, text) for text in texts)), size, seconds=5)

    assert results == [causes.get(text, text) for text in texts]


def test_the_time_in_the_queue_does_not_count_toward_a_pages_limit_and_none_is_read_more_than_twice(tmp_path):
    results = with_pool(lambda pool: asyncio.gather(*(read(pool, "slow") for _ in range(6))), 1, seconds=5)

    assert results == ["slow"] * 6
    assert len((tmp_path / "sitecustomize.py.log").read_text().split()) <= 2 * 6


@pytest.mark.parametrize("content_type", ["text/plain", "text/html"])
def test_pages_do_not_wait_for_a_slow_one_while_another_worker_can_read_them(content_type):
    async def use(pool):
        file = asyncio.create_task(read(pool, "hang", content_type))
        pages = await asyncio.gather(*(read(pool, f"Page {number}") for number in range(50)))
        return pages, file.done()

    assert with_pool(use, 2) == ([f"Page {number}" for number in range(50)], False)


def test_closing_the_pool_cancels_the_pages_that_wait():
    async def use(pool):
        pages = [asyncio.create_task(read(pool, "hang")) for _ in range(20)]
        await asyncio.sleep(0.1)
        pool.close()
        await asyncio.wait(pages, timeout=5)
        return [page.cancelled() for page in pages]

    assert with_pool(use, 1) == [True] * 20


def test_the_reply_for_a_cancelled_page_is_not_taken_for_the_next():
    async def use(pool):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(read(pool, "slow"), 0.1)
        return await read(pool, "Next")

    assert with_pool(use, 1) == "Next"
