"""One URL's fate under today's rules."""

import asyncio
from collections.abc import Iterator

from searchbot.crawl.canonicals import judge_canonical
from searchbot.crawl.documents import build_document, decode_extract, extract_stamp, reason_to_drop
from searchbot.crawl.workers import ExtractionError, Job, Workers
from searchbot.extract.result import Extracted
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import digest_values
from searchbot.ledger.responses import Stored
from searchbot.ledger.urls import Outcome
from searchbot.profile.loader import Profile
from searchbot.rules.page_robots import page_wishes
from searchbot.rules.robots_txt import RobotsTxt
from searchbot.rules.routing import ROUTING_FILE, route
from searchbot.rules.url_filter import FILTER_FILE
from searchbot.rules.urls import origin_of

Lines = Iterator[tuple[str, str]]


class Explanation:
    def __init__(self, profile: Profile, ledger: Ledger, url: str, *, trial: bool = False) -> None:
        """A trial's ledger holds nothing but a fetch of this URL."""
        self._profile = profile
        self._ledger = ledger
        self._url = url
        self._trial = trial
        self._visit = visit = ledger.urls.find(url)
        self._stored = ledger.responses.get(visit.id) if visit else None
        self._named = url in profile.admission.start_urls
        depth, redirects = (visit.depth, visit.redirects) if visit else (0, 0)
        self._skip = None if self._named else profile.admission.skip(url, depth, redirects)
        robots = ledger.runs.fact(f"{origin_of(url)}/robots.txt")
        self._disallowed = None if robots is None else not RobotsTxt(robots).allows(url)

    @property
    def needs_fetch(self) -> bool:
        return not (self._skip or self._disallowed or (self._visit and self._visit.outcome))

    def text(self) -> str:
        lines = [("URL", self._url), *self._admission(), *self._history(), *self._document()]
        return "\n".join(f"{label:<12}{text}".replace("\n", "\n" + " " * 12) for label, text in lines)

    def _admission(self) -> Lines:
        admission = self._profile.admission
        if self._named:
            position = admission.start_urls.index(self._url)
            yield (
                "Allowed",
                f"yes: a start URL, exempt from rules: {self._profile.file.line('start_urls', position).place}",
            )
        else:
            yield "Allowed", f"no: {self._skip}" if self._skip else "yes"
            for accepts, pattern in admission.url_filter.rules:
                matches = bool(pattern.search_url(self._url))
                if matches or (accepts and admission.url_filter.mode == "all"):
                    yield "Filter", f"{'matches' if matches else 'does not match'} {pattern.line}"
                if matches and admission.url_filter.mode == "first-match":
                    break
            if admission.url_filter.rules and not self._skip and admission.url_filter.mode == "all":
                yield "Filter", f"no - line of {FILTER_FILE} matches"
        if self._disallowed is not None:
            yield "robots.txt", "disallows it" if self._disallowed else "allows it"

    def _history(self) -> Lines:
        visit = self._visit
        if visit is None or self._trial:
            yield "Found", "not in the last crawl" + ("; fetched now, and not stored" if self._trial else "")
        elif parent := self._ledger.urls.get(visit.parent):
            way = "once linked" if visit.orphan else "redirected" if visit.redirects else "linked"
            yield "Found", f"{way} from {parent.url}, at depth {visit.depth}"
        if visit and visit.run < self._ledger.runs.last_complete():
            yield "Found", "no longer: the rules leave no way to it from the start URLs"
        if visit and visit.outcome and visit.outcome != Outcome.PAGE:
            yield "Last answer", f"{visit.outcome}: {visit.note}"

    def _document(self) -> Lines:
        index, line = route(self._profile.routes, self._url)
        yield "Index", f"{index}, by {line}" if line else f"{index}, the host's name: no line of {ROUTING_FILE} matches"
        try:
            page = self._extracted(self._stored) if self._stored else None
        except ExtractionError as error:
            page = None
            yield "Text", f"none: {error}"
        for category, value, line in self._profile.categories.assign(self._url, page.meta if page else {}):
            yield "Category", f"{category} = {value.strip()}, by {line}"
        if not (page and self._stored):
            yield "Status", self._status(None)
            return
        head = self._stored.head
        yield from self._trimming(page)
        if page_wishes(page.meta, head.robots).nofollow:
            yield "Links", "not followed: the page says nofollow"
        document = build_document(self._profile, self._url, head, page)
        stamp = extract_stamp(head, self._profile.text_rules.for_url(self._url))
        reason = reason_to_drop(self._profile, self._url, head, page)
        yield from self._canonical()
        yield "Status", self._status(digest_values(stamp, index, document["categories"]), reason)
        yield "Title", document["title"]
        yield "Abstract", document["abstract"]
        yield "Text", document["content"]

    def _trimming(self, page: Extracted) -> Lines:
        rules = self._profile.text_rules.for_url(self._url)
        for position, region in enumerate(rules.regions):
            result = "matches" if position in page.matched_regions else "does not match"
            unclosed = "; it never ends, and runs to the page's end" if position in page.unclosed_regions else ""
            yield "Trimming", f"{region.line} {result}{unclosed}"
        kept = any(rules.regions[position].keeps for position in page.matched_regions)
        yield "Boilerplate", "not removed: what a keep rule chose is final" if kept else rules.boilerplate

    def _canonical(self) -> Lines:
        saved = self._ledger.pages.get(self._visit.id) if self._visit else None
        if saved and saved.canonical and not self._trial:
            verdict = judge_canonical(self._ledger, saved)
            yield "Canonical", saved.canonical + (f" is ignored: {verdict}" if isinstance(verdict, str) else "")

    def _status(self, stamp: str | None, reason_to_drop: str | None = None) -> str:
        visit = self._visit
        saved = self._ledger.pages.get(visit.id) if visit and not self._trial else None
        reason = self._skip or reason_to_drop
        if saved is None:
            if reason := reason or (visit.dropped if visit else None):
                return f"not indexed: {reason}"
            return "not indexed" + (" yet: it will be once a run finds a link to it" if stamp else "")
        speaker = self._ledger.pages.members((saved.index_name, saved.family), limit=1)[0]
        status = f"indexed in {saved.index_name}" + ("" if speaker == saved else f" as a duplicate of {speaker.url}")
        if error := self._ledger.outbox.delivery_problem(speaker.url_id):
            status = f"not delivered to {saved.index_name}: {error}"
        if reason or saved.leaving:
            return f"{status}, and due for deletion: {reason or saved.leaving}"
        return status + (
            "; searchbot apply would bring it in line with the above" if stamp not in (None, saved.stamp) else ""
        )

    def _extracted(self, stored: Stored) -> Extracted:
        assert self._visit
        rules = self._profile.text_rules.for_url(self._url)
        if stored.stamp == extract_stamp(stored.head, rules):
            return decode_extract(stored.extract)
        job = Job(self._ledger.responses.body(self._visit.id), stored.head.content_type, self._url, rules)
        return decode_extract(asyncio.run(_extract_once(job)))


async def _extract_once(job: Job) -> bytes:
    workers = Workers(1)
    try:
        return await workers.extract(job)
    finally:
        await workers.close()
