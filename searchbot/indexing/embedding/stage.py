"""Embed the pages that have no vectors yet, and send their documents again."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from searchbot.errors import ModelError
from searchbot.indexing.delivery import Delivery
from searchbot.indexing.embedding.languages import default_model, foreign_language
from searchbot.indexing.embedding.progress import EmbeddingProgress
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import digest_values
from searchbot.ledger.vectors import WaitingPage
from searchbot.profile.loader import Setup
from searchbot.search.analysis import language_code
from searchbot.search.semantic.choice import ENGLISH, MULTILINGUAL, Loaded, load_model
from searchbot.search.semantic.splitting import passages_of
from searchbot.search.semantic.vectors import pack_vectors, rounded
from searchbot.terminal import counted

_LAST_MODEL = "default model for search by meaning"
_LAST_LANGUAGE = "default language for search by meaning"
_SAMPLED_PAGES = 200
_PAGES_AT_ONCE = 16
_PASSAGES_PER_THREAD = 16  # between commits, so a kill costs about half a second
_MAX_DEFAULT_THREADS = 8
_DELIVERY_SECONDS = 15.0


def load_first_model(setup: Setup, ledger: Ledger) -> Loaded:
    """Before a run, so that it stops at once if the model is missing. The pages may yet call for the other default."""
    if setup.cluster:
        from searchbot.backends.elastic.mappings import require_vector_fields

        require_vector_fields(setup.location.mappings)
    by_language = ENGLISH if language_code(setup.options.default_language) == "en" else MULTILINGUAL
    return load_model(setup.semantic_model or ledger.runs.fact(_LAST_MODEL) or by_language)


class Embedding:
    """The last stage of a run. Any run takes it up where another has stopped."""

    def __init__(
        self, setup: Setup, ledger: Ledger, loaded: Loaded, threads: int, is_running: Callable[[], bool]
    ) -> None:
        self.progress = EmbeddingProgress()
        self._setup = setup
        self._ledger = ledger
        self._loaded = loaded
        self._threads = threads or min(os.cpu_count() or 1, _MAX_DEFAULT_THREADS)
        self._is_running = is_running
        self._passages = 0  # that were not in the cache

    async def run(self, delivery: Delivery, report: Callable[[str], None]) -> None:
        """`report` is told why the job is incomplete."""
        ledger, say = self._ledger, self.progress.say
        if not self._is_running():
            return
        if self._setup.semantic_model is None:
            try:
                await self._follow_languages()
            except ModelError as error:
                report(f"No page was embedded. {error}")
                return
        # It decides whether an English model reads the pages that have no language.
        if (language := self._setup.options.default_language) != ledger.runs.fact(_LAST_LANGUAGE):
            ledger.vectors.mark_all_waiting()
            ledger.runs.set_fact(_LAST_LANGUAGE, language)
        pages, size = ledger.vectors.count_waiting(self._loaded.header)
        if pages:
            say(f"Pages can now be found by their words. Embedding {counted(pages, 'page')} with {self._loaded.name}.")
            self.progress.begin(pages, size)
            await self._embed_all(delivery)
            say(f"Embedded {counted(self.progress.pages_done, 'page')}, with {counted(self._passages, 'new passage')}.")
        if not (pages and ledger.vectors.count_waiting(self._loaded.header)[0]):
            ledger.vectors.prune()
            if pages and (unread := ledger.vectors.unread_languages()):
                languages = ", ".join(f"{language}: {count:,}" for language, count in islice(unread.items(), 5))
                say(
                    f"The model knows only English, so pages in other languages ({languages}) are found by their "
                    f"words alone. To include them, write in profile.yml: semantic: {MULTILINGUAL}"
                )
        elif self._is_running():
            say("A run with --url is waiting. It will embed the other pages.")
        else:
            report("Embedding was interrupted. Pages can be found by their words, and the next run goes on from here.")
        ledger.commit()

    async def _follow_languages(self) -> None:
        ledger, before = self._ledger, self._loaded.name
        name = default_model(ledger.vectors.sample(_SAMPLED_PAGES), self._setup.options.default_language, before)
        if name != before:
            self.progress.say(f"{'Not all' if name == MULTILINGUAL else 'The'} pages are in English. Loading {name}.")
            self._loaded = await asyncio.to_thread(load_model, name)
        ledger.runs.set_fact(_LAST_MODEL, self._loaded.name)

    async def _embed_all(self, delivery: Delivery) -> None:
        after, delivered = 0, time.monotonic()
        with ThreadPoolExecutor(self._threads, "embedding") as pool:
            while pages := self._ledger.vectors.next_waiting(self._loaded.header, after, _PAGES_AT_ONCE):
                if not await self._embed_pages(pages, pool):
                    break
                after = pages[-1].url_id
                if time.monotonic() - delivered > _DELIVERY_SECONDS:
                    await delivery.drain(with_deletions=False)
                    delivered = time.monotonic()
        await delivery.drain(with_deletions=False)

    async def _embed_pages(self, pages: list[WaitingPage], pool: ThreadPoolExecutor) -> bool:
        """Returns False if the stage must stop."""
        ledger, (_, model, header) = self._ledger, self._loaded
        unread = [self._unread_language(page) for page in pages]
        passages = [{} if language else self._passages_of(page) for page, language in zip(pages, unread, strict=True)]
        texts = {
            digest: (page, text) for page, its in zip(pages, passages, strict=True) for digest, text in its.values()
        }
        vectors = ledger.vectors.cached(list(texts))
        missing: Iterator[str] = iter([digest for digest in texts if digest not in vectors])
        for page, its, language in zip(pages, passages, unread, strict=True):
            while any(digest not in vectors for digest, _ in its.values()):
                batch = list(islice(missing, _PASSAGES_PER_THREAD * self._threads))
                made = await asyncio.to_thread(list, pool.map(model.embed_passage, (texts[d][1] for d in batch)))
                vectors.update(zip(batch, map(rounded, made), strict=True))
                self._passages += len(batch)
                ledger.vectors.cache(header, ((texts[digest][0], digest, vectors[digest]) for digest in batch))
                if not await self._may_go_on():
                    return False
            ledger.vectors.cache(header, ((page, digest, vectors[digest]) for digest, _ in its.values()))
            packed = pack_vectors(header, ((start, vectors[digest]) for start, (digest, _) in its.items()))
            ledger.vectors.save(page, header, packed if its else "", language)
            self.progress.advance(page.size)
        return await self._may_go_on()

    def _passages_of(self, page: WaitingPage) -> dict[int, tuple[str, str]]:
        """The digest and the text of each, by its start."""
        passages = passages_of(page.document, page.packed_sections)
        return {start: (digest_values(self._loaded.model.digest, text), text) for start, text in passages}

    def _unread_language(self, page: WaitingPage) -> str | None:
        if not self._loaded.model.is_english_only:
            return None
        return foreign_language(page.document, self._setup.options.default_language)

    async def _may_go_on(self) -> bool:
        """Commits first. A page that --url names must not wait for the vectors of a whole site."""
        self._ledger.commit()
        await asyncio.sleep(0)  # for signals and the line of progress
        return self._is_running() and not self._ledger.live.has_requests()
