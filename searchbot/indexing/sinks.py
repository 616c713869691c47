"""From the ledger to the user's sinks, at the end of a run."""

import shlex
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from searchbot.indexing.daemon_thread import DaemonThread
from searchbot.indexing.sink_classes import SinkClass, describe_failure, load_sink_classes
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import digest_values
from searchbot.ledger.sinks import SinkOutbox
from searchbot.profile.loader import Profile, Setup
from searchbot.profile.options.sections import SinkSection
from searchbot.sinks import Deletion, Sink, Update

# Enough of a hash to notice an edit to the options, and too little to test a guessed password against.
_DESTINATION_DIGITS = 5
_FAILED = "failed sinks"


def destination_of(section: SinkSection) -> str:
    return digest_values(section.class_path, section.options)[:_DESTINATION_DIGITS]


class Sinks:
    """Sends each of the profile's sinks what it lacks."""

    def __init__(self, profile: Profile, *, is_dry_run: bool) -> None:
        """Raises if a class cannot be used. A dry run runs none of the user's code."""
        self.results: list[str] = []
        self._profile = profile
        self._classes = [] if is_dry_run else load_sink_classes(profile)

    async def feed(self, ledger: Ledger, report: Callable[[str], None]) -> None:
        failed = []
        for sink in self._classes:
            outbox, counts = SinkOutbox(ledger, sink.name), Counter[str]()
            outbox.note_destination(destination_of(sink.section))
            try:
                await _feed(outbox, _Session(sink), counts)
            except _SinkError as failure:
                failed.append(sink.name)
                cause = describe_failure(self._profile, failure.error)
                report(
                    f"The sink {sink.name} ({sink.line.place}) failed: {cause}\n"
                    "What it has not acknowledged waits in the ledger. "
                    f"To send it again, run: searchbot apply {shlex.quote(self._profile.reference)}"
                )
            else:
                changes = ", ".join(f"{count:,} {kind}" for kind, count in sorted(counts.items()))
                self.results.append(f"Sink {sink.name}: {changes or 'no change'}")
            ledger.commit()
        if self._classes:
            ledger.runs.set_fact(_FAILED, failed)
            ledger.commit()


def failed_sinks(setup: Setup, ledger: Ledger) -> list[str]:
    """Those of the profile's sinks that failed when they were last fed."""
    names = [section.known_as for section in setup.options.sinks]
    return [name for name in names if name in (ledger.runs.fact(_FAILED) or ())]


class _SinkError(Exception):
    def __init__(self, error: BaseException) -> None:
        self.error = error


class _Session:
    """Makes the sink once there is something to send. Connections are often bound to a thread, so it has its own."""

    def __init__(self, sink_class: SinkClass) -> None:
        self._class = sink_class
        self._sink: Sink | None = None
        self._thread = DaemonThread()

    async def save(self, updates: list[Update]) -> None:
        await self._call(lambda: self._opened().save(updates))

    async def delete(self, deletions: list[Deletion]) -> None:
        await self._call(lambda: self._opened().delete(deletions))

    async def close(self) -> None:
        try:
            if self._sink is not None:
                await self._call(self._sink.close)
        finally:
            self._thread.end_with(lambda: None)

    def _opened(self) -> Sink:
        if self._sink is None:
            self._sink = self._class.make(**self._class.section.options)
        return self._sink

    async def _call(self, function: Callable[[], None]) -> None:
        await self._thread.call(partial(_guarded, function))


def _guarded(function: Callable[[], None]) -> None:
    try:
        function()
    except BaseException as error:  # sys.exit() too, which would end the thread without an answer
        raise _SinkError(error) from None


async def _feed(outbox: SinkOutbox, session: _Session, counts: Counter[str]) -> None:
    """Updates go first, so that a page which moves is never missing."""
    try:
        for batch in outbox.updates():
            await session.save([Update(owed.id, owed.document, owed.is_new) for owed in batch])
            outbox.acknowledge_updates(batch)
            counts.update("added" if owed.is_new else "changed" for owed in batch)
        for urls in outbox.deletions():
            await session.delete([Deletion(*deletion) for deletion in urls.items()])
            outbox.acknowledge_deletions(urls)
            counts["removed"] += len(urls)
    except Exception:
        with suppress(_SinkError):  # the first failure is the one to tell
            await session.close()
        raise
    await session.close()
