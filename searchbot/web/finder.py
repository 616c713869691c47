"""Ask the back ends, off the event loop, and do without those that are down."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from searchbot.backends.opening import open_searcher
from searchbot.document import StoredDocument
from searchbot.errors import BackendError
from searchbot.profile.loader import Setup
from searchbot.search.answers import Answer, answer
from searchbot.search.request import SearchRequest
from searchbot.search.searcher import Results, Search, Searcher
from searchbot.terminal import tell
from searchbot.web.problems import ProblemError

RETRY_SECONDS = 0.2
ANSWER_SECONDS = 5
RECHECK_SECONDS = 2
THREADS_PER_PROFILE = 8
SHORT_SEARCH_HITS = 10
LONG_SEARCHES_AT_ONCE = 2
SUGGESTIONS_AT_ONCE = 3

_T = TypeVar("_T")


class Reply(NamedTuple, Generic[_T]):
    """What the working back ends answered, and which profiles were down."""

    value: _T
    unavailable: list[str]  # the profiles that it lacks


class Finder:
    """Runs searches in threads. Only a few that read many documents run at once, so that the rest find a thread."""

    def __init__(self, setups: Mapping[str, Setup]) -> None:
        self.profiles = list(setups)
        self._searchers = {name: open_searcher(setup, RETRY_SECONDS) for name, setup in setups.items()}
        self._backends = {name: _Watched(name, searcher.backend) for name, searcher in self._searchers.items()}
        for name, searcher in self._searchers.items():
            searcher.backend = self._backends[name]
        self._threads = ThreadPoolExecutor(THREADS_PER_PROFILE * (len(setups) + 1))
        for searcher in self._searchers.values():
            if searcher.semantic:  # so that the first question does not wait for the model
                self._threads.submit(searcher.semantic.model_for, searcher.backend)
        self._long_searches = asyncio.Semaphore(LONG_SEARCHES_AT_ONCE)
        self._suggestions = asyncio.Semaphore(SUGGESTIONS_AT_ONCE)

    async def search(
        self, profiles: Sequence[str], request: SearchRequest, search_for: Callable[[SearchRequest], Search]
    ) -> Reply[Answer]:
        async with self._long_searches if search_for(request).limit > SHORT_SEARCH_HITS else nullcontext():
            return await self._in_thread(profiles, partial(answer, request=request, search_for=search_for))

    async def suggest(
        self,
        profiles: Sequence[str],
        suggester: Callable[[Sequence[Searcher], SearchRequest], _T],
        request: SearchRequest,
    ) -> _T:
        async with self._suggestions:
            return (await self._in_thread(profiles, lambda backends: suggester(backends, request))).value

    async def _in_thread(self, profiles: Sequence[str], question: Callable[[Sequence[Searcher]], _T]) -> Reply[_T]:
        """No profiles means all."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, self._ask, profiles or self.profiles, question)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        for backend in self._backends.values():
            backend.close()

    def _ask(self, profiles: Sequence[str], question: Callable[[Sequence[Searcher]], _T]) -> Reply[_T]:
        working = [name for name in profiles if self._backends[name].should_try()]
        while working:
            try:
                value = question([self._searchers[name] for name in working])
                return Reply(value, [name for name in profiles if name not in working])
            except _DownError as down:
                working.remove(down.args[0])
        raise ProblemError(503, f"The index of {', '.join(profiles)} is not answering. Try again in a moment.")


class _DownError(Exception):
    """Holds the profile's name, and not the cause, which would tell a visitor where the cluster is."""


class _Watched:
    """Stands in for a back end. It has threads of its own, so that a hung cluster cannot use up the others'."""

    def __init__(self, profile: str, backend: Searcher) -> None:
        self._profile = profile
        self._backend = backend
        self._threads = ThreadPoolExecutor(THREADS_PER_PROFILE)
        self._next_try: float | None = None  # None while it answers
        self._last_read = 0.0  # when it last gave a document, to any search

    def should_try(self) -> bool:
        """While it is down, only one request in a while waits to see whether it is back."""
        if (next_try := self._next_try) is not None:
            if time.monotonic() < next_try:
                return False
            self._next_try = time.monotonic() + ANSWER_SECONDS
        return True

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._backend.close()

    def search(self, search: Search) -> Results:
        keep = partial(self._note_reading, search.keep) if search.keep else None
        call = self._threads.submit(self._backend.search, replace(search, keep=keep))
        seconds: float = ANSWER_SECONDS
        while seconds > 0 and wait([call], seconds).not_done:  # one that is busy with large documents is not down
            seconds = self._last_read + ANSWER_SECONDS - time.monotonic()
        try:
            results = call.result(0)
        except (BackendError, TimeoutError) as error:
            call.cancel()
            if self._next_try is None:
                tell(f"{self._profile} cannot be searched. {str(error) or f'No answer came in {ANSWER_SECONDS} s.'}")
            self._next_try = time.monotonic() + RECHECK_SECONDS
            raise _DownError(self._profile) from None
        if self._next_try is not None:
            self._next_try = None
            tell(f"{self._profile} can be searched again.")
        return results

    def _note_reading(
        self, keep: Callable[[StoredDocument], StoredDocument], document: StoredDocument
    ) -> StoredDocument:
        self._last_read = time.monotonic()
        return keep(document)
