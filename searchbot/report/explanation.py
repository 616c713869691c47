"""One URL's fate under today's rules."""

import asyncio
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property

from searchbot.crawl.links import LinkFinder, discovered_link, refusal
from searchbot.crawl.obstacles import find_obstacle, possible_obstacles, robots_refusal, stored_robots
from searchbot.extract.pool.extractors import ExtractionError, ExtractorPool
from searchbot.extract.pool.jobs import Job
from searchbot.extract.result import Extracted
from searchbot.indexing.canonicals import judge_canonical
from searchbot.indexing.documents import (
    assignments_of,
    index_of,
    link_changes,
    readers_of,
    text_rules_for,
)
from searchbot.indexing.duplicates import indexed_duplicates
from searchbot.indexing.guard.holds import REASONS, held_page
from searchbot.indexing.processor import PageProcessor, ReadPage
from searchbot.ledger import Ledger
from searchbot.ledger.responses import Stored
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.profile.files import FILTER_FILE, ROUTING_FILE
from searchbot.profile.loader import Profile
from searchbot.report.idle_lines import unreadable
from searchbot.report.idle_overrides import undone_by_duplicates
from searchbot.report.passages import TEMPLATE, Passage, trace_text
from searchbot.report.pins import pins_of
from searchbot.rules.pages.readers import EVERYONE
from searchbot.rules.reasons import Kind, Reason
from searchbot.rules.urls.addresses import is_file
from searchbot.rules.urls.roles import DOCUMENT_ROLES, Role

Lines = Iterator[tuple[str, str]]

DROPPED_PASSAGES_SHOWN = 50

_TEMPLATE_EFFECTS = {
    "title": "the title “{}” is changed, as it follows the site's template",
    "description": "the description “{}” is not the abstract, as the site's pages share it",
    "text": "“{}” is left out of the text, as the site's template",
    "heading": "“{}” is left out of the headings, as the site's template",
    "abstract": "the abstract skips “{}”, which stands above the page's heading",
}


class Explanation:
    """Takes a URL through the same decisions as a crawl, and names the line behind each."""

    def __init__(self, profile: Profile, ledger: Ledger, url: str, *, trial_of: "Explanation | None" = None) -> None:
        """A trial's ledger holds nothing but a fetch of this URL. `trial_of` knows what the crawls have stored."""
        self.passages: list[Passage] = []  # of the page's text, once `lines` has been called
        self.unsearchable: str | None = None  # likewise: why that text cannot be found under this URL
        self._trial_of = trial_of
        self._profile = profile
        self._ledger = ledger
        self._url = url
        self._trial = trial = trial_of is not None
        self._record = record = ledger.urls.find(url)
        self._stored = ledger.responses.get(record.id) if record else None
        start = profile.admission.starts.get(url)
        parent = ledger.urls.get(record.parent) if record else None
        self._named_by = start.line.place if start else parent.url if parent and record and record.named else None
        self._role = start.role if start else record.role if record and not trial else Role.PAGE
        path = record.path if record else discovered_link(url, Role.PAGE, None, 0)
        self._link = path._replace(role=self._role, named=bool(self._named_by))
        LinkFinder(ledger, profile.admission).widen_scope_by_stored_lists()
        self._skip = refusal(profile, self._link)
        self._extractors = ExtractorPool(1)
        self._processor = PageProcessor(profile, ledger, self._extractors)
        self._rules = text_rules_for(profile, url, self._role)
        self._override = profile.overrides.of(url)
        self._has_robots = self._role != Role.ROW and stored_robots(profile, ledger, url) is not None
        self._disallowed = robots_refusal(profile, ledger, url) if self._has_robots else None

    @cached_property
    def obstacle(self) -> str | None:
        """Why no crawl gets to the URL, although the rules admit it."""
        if self._trial_of:
            return self._trial_of.obstacle
        return None if self._skip or self._disallowed else find_obstacle(self._profile, self._ledger, self._url)

    @property
    def needs_fetch(self) -> bool:
        is_known = self._record and (self._record.outcome or Kind.BARREN.is_kind_of(self._record.skip))
        return not (self._skip or self._disallowed or is_known)

    def lines(self) -> list[tuple[str, str]]:
        return [("URL", self._url), *self._admission(), *self._history(), *self._document()]

    def text(self) -> str:
        return "\n".join(f"{label:<12}{text}".replace("\n", "\n" + " " * 12) for label, text in self.lines())

    def _admission(self) -> Lines:
        admission = self._profile.admission
        hindrance = self._skip or self._disallowed or self.obstacle
        if self._named_by:
            yield (
                "Allowed",
                f"no: {hindrance}" if hindrance else f"yes: named by {self._named_by}, and so exempt from rules",
            )
        else:
            yield "Allowed", f"no: {hindrance}" if hindrance else "yes"
            for accepts, pattern in admission.url_filter.rules:
                matches = bool(pattern.search_url(self._url))
                if matches or (accepts and admission.url_filter.mode == "all"):
                    yield "Filter", f"{'matches' if matches else 'does not match'} {pattern.line}"
                if matches and admission.url_filter.mode == "first-match":
                    break
            if admission.url_filter.rules and not self._skip and admission.url_filter.mode == "all":
                yield "Filter", f"no - line of {FILTER_FILE} matches"
            for test in admission.conditions.required:
                if test.search_url(self._url):
                    yield "Filter", f"matches {test.line}"
        if self._role in DOCUMENT_ROLES and not (self._skip or is_file(self._url)):
            rendering = self._profile.options.render_rules(self._profile.file)
            yield "Rendering", rendering.explain(self._url, self._stored.head.content_type if self._stored else None)
        if self._role != Role.PAGE:
            yield "Role", self._role
        if self._profile.options.robots_txt != "obey":
            yield "robots.txt", f"ignored, by {self._profile.file.line('robots_txt')}"
        if line := admission.line_that_ignores_meta_robots(self._url):
            yield "Meta robots", f"noindex and nofollow do not count, by {line}"
        if self._has_robots:
            yield "robots.txt", "disallows it" if self._disallowed else "allows it"

    def _history(self) -> Lines:
        record = self._record
        if record is None or self._trial:
            yield "Found", "not in the last crawl" + ("; fetched now, and not stored" if self._trial else "")
            yield from (self._trial_of or self)._missing_links()
        elif parent := self._ledger.urls.get(record.parent):
            how = "once linked" if record.orphan else "redirected" if record.redirects else "linked"
            yield "Found", f"{how} from {parent.url}, at depth {record.depth}"
        if record and Kind.BARREN.is_kind_of(record.skip):
            yield "Skipped", f"{record.skip}; name it in start_urls to have it fetched"
        if record and record.run < self._ledger.runs.last_complete():
            yield "Found", "no longer: the rules leave no way to it from the start URLs"
        if record and record.outcome and record.outcome != Outcome.PAGE:
            yield "Last answer", f"{record.outcome}: {record.note}"
        if record and (held := held_page(self._ledger, record.id)):
            yield "Held", f"it would be {held.effect} ({held.detail}), but {REASONS[held.evidence]}"

    def _missing_links(self) -> Lines:
        is_unknown = self._record is None and self._ledger.runs.last_complete()
        if is_unknown and not (self._named_by or self._skip or self._disallowed or self.obstacle):
            for hint in possible_obstacles(self._profile, self._ledger, self._url):
                yield "Found", hint

    def _document(self) -> Lines:
        index, line = index_of(self._profile, self._url, self._role)
        yield "Index", f"{index}, by {line}" if line else f"{index}, the default: no line of {ROUTING_FILE} matches"
        read = None
        try:
            if self._record and self._stored:
                read = asyncio.run(self._read(self._record, self._stored))
        except ExtractionError as error:
            yield "Text", f"none: {error}"
        page = read and read.extracted
        if self._profile.readers.has_rules:
            groups, line = readers_of(self._profile, self._url, self._role, page)
            yield "Readers", f"{', '.join(groups) or EVERYONE}, {f'by {line}' if line else 'as no line matches'}"
        for category, value, line in assignments_of(
            self._profile, self._url, page.meta if page else {}, self._override
        ):
            yield "Category", f"{category} = {value.strip()}, by {line}"
        yield from self._overrides()
        if not (page and read):
            yield from self._pins(None)
            yield "Status", self._status(None)
            return
        verdict = self._processor.judge(self._link, read)
        if page.is_listing:
            yield "Status", f"not indexed: it lists {len(page.links) + len(page.sitemaps):,} URLs"
            return
        yield from self._fields(page)
        yield from self._trimming(page)
        cleaned = self._processor.clean(self._link, read)
        for part, text in cleaned.removals:
            yield "Template", _TEMPLATE_EFFECTS[part].format(text)
        if verdict.why_not_followed:
            yield "Links", f"not followed: {verdict.why_not_followed}"
        for link, cause in () if "link" in self._override.settings else link_changes(self._profile, self._url, page):
            yield "Shown as", f"{link}, by {cause}"
        document, input_digest = self._processor.build(self._link, read, cleaned)
        if document["priority"] and "priority" not in self._override.settings:
            cause = "by the page's meta tag" if document["priority"] > 0 else "as it consists of other pages' teasers"
            yield "Priority", f"{document['priority']}, {cause}"
        yield from self._pins(document["url"])
        yield from self._canonical()
        yield from self._dropped_text(read, document["content"])
        yield "Status", self._status(input_digest, verdict.dropped)
        yield "Title", document["title"]
        yield "Abstract", document["abstract"]
        yield "Text", document["content"]

    def _overrides(self) -> Lines:
        override = self._override
        for key, (value, entry) in override.settings.items():
            shown = str(value).lower() if key == "hide" else ", ".join(value) if key == "keywords" else value
            yield "Override", f"{key}: {shown}, by {entry.line}"
        for name, (values, entry) in override.categories.items():
            yield "Override", f"category {name} is {'replaced' if any(values) else 'removed'}, by {entry.line}"
        if override.get("hide"):
            for _, duplicate in indexed_duplicates(self._profile, self._ledger, [self._url]):
                yield "Duplicate", f"its text is still indexed, as {duplicate}"
        else:
            for line, warning in dict(undone_by_duplicates(self._ledger, self._url, override)).items():
                yield "Duplicate", f"{line.place}: {warning}"

    def _pins(self, link: str | None) -> Lines:
        for pin in pins_of(self._profile, self._url, link):
            yield "Pinned", f"by {pin.line}"

    def _fields(self, page: Extracted) -> Lines:
        for position, field in enumerate(self._rules.fields):
            if field.fills and page.filled_by.get(field.fills) == position:
                yield "Field", f"{field.fills} = {getattr(page, field.fills)}, by {field.line}"
            elif field.fills and page.filled_by.get(field.fills, position) >= position:
                values = page.meta.get(field.tag)
                yield "Field", f"{field.line} " + (unreadable(field, values[0]) if values else "does not match")

    def _trimming(self, page: Extracted) -> Lines:
        rules = self._rules
        for position, region in enumerate(rules.regions):
            result = "matches" if position in page.matched_regions else "does not match"
            unclosed = "; it never ends, and runs to the page's end" if position in page.unclosed_regions else ""
            yield "Trimming", f"{region.line} {result}{unclosed}"
        kept = any(rules.regions[position].keeps for position in page.matched_regions)
        yield "Boilerplate", "not removed: what a keep rule chose is final" if kept else rules.boilerplate

    def _dropped_text(self, read: ReadPage, indexed: str) -> Lines:
        assert self._record
        body = self._ledger.responses.body(self._record.id)
        job = Job(body, read.head.content_type, self._url, self._rules, self._role)
        self.passages = asyncio.run(trace_text(job, read.extracted, indexed))
        dropped = [one for one in self.passages if one.dropped_by not in (None, TEMPLATE)]  # that has its own lines
        for text, cause in dropped[:DROPPED_PASSAGES_SHOWN]:
            line = " ".join(text.split())
            yield "Dropped", f"“{line if len(line) <= 100 else f'{line[:70]} … {line[-27:]}'}”, by {cause}"
        if more := dropped[DROPPED_PASSAGES_SHOWN:]:
            yield "Dropped", f"and {len(more):,} more passages, which the owner's view shows"

    def _canonical(self) -> Lines:
        saved = self._ledger.pages.get(self._record.id) if self._record else None
        if saved and saved.canonical and not self._trial:
            verdict = judge_canonical(self._ledger, saved)
            yield "Canonical", saved.canonical + (f" is ignored: {verdict}" if isinstance(verdict, str) else "")

    def _status(self, input_digest: str | None, reason_to_drop: Reason | None = None) -> str:
        record = self._record
        saved = self._ledger.pages.get(record.id) if record and not self._trial else None
        reason: Reason | str | None = self._skip or reason_to_drop
        if saved is None:
            reason = reason or (record.dropped if record else None) or self._disallowed or self.obstacle
            self.unsearchable = (
                f"The page is not indexed{f' ({reason})' if reason else ''}, so none of it is searchable."
            )
            if reason:
                return f"not indexed: {reason}"
            return "not indexed" + (" yet: it will be once a run finds a link to it" if input_digest else "")
        representative = self._ledger.pages.representative((saved.index_name, saved.duplicate_group)) or saved
        status = f"indexed in {saved.index_name}" + (
            "" if representative == saved else f" as a duplicate of {representative.url}"
        )
        if error := self._ledger.outbox.delivery_problem(representative.url_id):
            status = f"not delivered to {saved.index_name}: {error}"
            self.unsearchable = f"This text has not reached the index ({error}), so it is not searchable yet."
        if reason := reason or saved.pending_deletion:
            self.unsearchable = f"The page is due for deletion ({reason}). After that, none of it is searchable."
            return f"{status}, and due for deletion: {reason}"
        return status + (
            "; searchbot apply would bring it in line with the above"
            if input_digest not in (None, saved.input_digest)
            else ""
        )

    async def _read(self, record: UrlRecord, stored: Stored) -> ReadPage:
        with closing(self._extractors):
            return ReadPage.of(await self._processor.extract(self._link, stored.head, record.id, stored))
