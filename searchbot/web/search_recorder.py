"""Take visitors' searches to the profiles' logs, in a thread that no request waits for."""

import re
import threading
import time
import unicodedata
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from aiohttp import web

from searchbot.errors import LedgerError
from searchbot.profile.loader import Setup
from searchbot.report.search_log import MAX_TEXT_LENGTH, Opened, Searched, SearchLog, today
from searchbot.search.pins import words_of
from searchbot.terminal import printable, tell
from searchbot.web.state import State, flag

TYPING_SECONDS = 2.0
PAUSE_SECONDS = 0.5  # between writes
MAX_WAITING = 10_000
MAX_LINK_LENGTH = 1000

_NO_TEXT = re.compile("[\ud800-\udfff\ufeff\ufffd]")  # a profile's file could not hold these
# Where a visitor may have paused: within a word, or before the first letters of the last one.
_PAUSES = re.compile(r"(?<=\w)(?=\w)|(?<=\S)(?=\s?\S{1,2}$)")


class Event(NamedTuple):
    """An entry on its way to one profile's log."""

    profile: str
    entry: Searched | Opened
    typed_at: float | None = None  # if the visitor may still be typing


def should_record(request: web.Request) -> bool:
    return flag(request, "log", "true") and request.method == "GET"


def logged_text(typed: str) -> str | None:
    """One line, in lower case unless capitals mark its operators. None if it is not worth keeping."""
    text = " ".join(_NO_TEXT.sub(" ", printable(unicodedata.normalize("NFC", typed))).split())
    text = text.lower() if words_of(text.lower()) == words_of(text) else text
    return text if len(text) <= MAX_TEXT_LENGTH and any(map(str.isalnum, text)) else None


def without_half_typed(events: Sequence[Event]) -> list[Event]:
    """Leaves out a search if a later one goes on with it, or takes its last letter back."""
    kept, begun, later = [], set[str](), set[str]()
    for event in reversed(events):
        text = event.entry.text
        if event.typed_at is None or not (text in begun or text[:-1].rstrip() in later):
            kept.append(event)
        if event.typed_at is not None:
            later.add(text)
            begun.update(text[: pause.start()] for pause in _PAUSES.finditer(text))
    return kept[::-1]


class SearchRecorder:
    """Records searches and opened results. With no profiles it is switched off."""

    def __init__(self, setups: Mapping[str, Setup]) -> None:
        self.is_on = bool(setups)
        self._logs = {name: SearchLog(setup) for name, setup in setups.items()}
        self._arrived: deque[Event] = deque(maxlen=MAX_WAITING)
        self._failing: set[str] = set()
        self._has_news, self._is_stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="search log", daemon=True)
        for name in self._logs:  # so that the owner hears of a fault at the start
            self._write(name, [])
        self._thread.start()

    def note_search(self, state: State, hits: int, *, may_be_half_typed: bool = False) -> None:
        if self.is_on and (text := logged_text(state.text)):
            entry = Searched(text, hits, bool(state.selections or state.index))
            typed_at = time.monotonic() if may_be_half_typed else None
            self._note([Event(name, entry, typed_at) for name in state.profiles or self._logs])

    def note_opening(self, state: State, profile: str, url: str) -> None:
        if self.is_on and (text := logged_text(state.text)):
            link = url if len(url) <= MAX_LINK_LENGTH else ""
            self._note([Event(name, Opened(text, link * (name == profile))) for name in state.profiles or self._logs])

    def close(self) -> None:
        self._is_stopped.set()
        self._has_news.set()
        self._thread.join()

    def _note(self, events: list[Event]) -> None:
        self._arrived.extend(events)
        self._has_news.set()

    def _run(self) -> None:
        day = today()
        for events in self._batches():
            is_new_day, day = day != today(), today()  # the oldest day then goes, searched or not
            for name in self._logs:
                if (entries := [event.entry for event in events if event.profile == name]) or is_new_day:
                    self._write(name, entries)

    def _batches(self) -> Iterator[list[Event]]:
        waiting: list[Event] = []
        is_last = False
        while not is_last:
            self._has_news.wait(0 if waiting else 3600)
            self._has_news.clear()
            is_last = self._is_stopped.is_set()
            arrived = [self._arrived.popleft() for _ in range(len(self._arrived))]
            events = without_half_typed([*waiting, *arrived])
            limit = time.monotonic() - (0 if is_last else TYPING_SECONDS)
            waiting = [event for event in events if event.typed_at and event.typed_at > limit]
            yield [event for event in events if not (event.typed_at and event.typed_at > limit)]
            self._is_stopped.wait(PAUSE_SECONDS)

    def _write(self, name: str, entries: list[Searched | Opened]) -> None:
        try:
            self._logs[name].add(entries)
        except LedgerError as error:
            if name not in self._failing:
                tell(f"Searches of {name} are not recorded. {error}")
            self._failing.add(name)
        else:
            if name in self._failing:
                tell(f"Searches of {name} are recorded from now on.")
            self._failing.discard(name)
