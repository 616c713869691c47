"""Which of the URLs that a run has not reached are still worth a request.

The frontier asks once its queue is empty. All linked pages have been read by then, in a crawl and in `apply` alike.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from searchbot.extract.result import Extracted
from searchbot.indexing.documents import stored_extract
from searchbot.ledger import Ledger
from searchbot.ledger.urls import DiscoveredLink, UrlRecord
from searchbot.rules.reasons import Kind, Reason
from searchbot.rules.urls.admission import Admission
from searchbot.rules.urls.endless_series import ENDLESS_SERIES, SeenDocuments, differ_only_in_numbers
from searchbot.rules.urls.traps import MAX_REDIRECTS

PAGES_JUDGED = 25  # before the cut
PAGES_COMPARED = 25  # before those, so that a yearly event in a monthly calendar does not count as new
LINKS_READ = 30  # of each page

_BATCH = 500

Orphan = tuple[int, int | None]  # the ids of a URL and of the page that once linked to it

UNLINKED_DUPLICATE = str(Reason(Kind.DUPLICATE, "nothing links to it any more"))


class CutSeries:
    """Finds series of pages that were cut off as endless, though their last pages still link to new documents."""

    def __init__(self, ledger: Ledger, admission: Admission, run: int) -> None:
        self._ledger = ledger
        self._admission = admission
        self._run = run
        self._links_to_new_documents = lru_cache(maxsize=100_000)(self._judge)

    def links_to_resume(self) -> list[DiscoveredLink]:
        cut = self._ledger.urls.skipped_as(str(Reason(Kind.TRAP, ENDLESS_SERIES)), self._run)
        return [
            record.path._replace(suspicion=0, skip=None)
            for record in cut
            if self._links_to_new_documents(record.parent)
        ]

    def _judge(self, last_page: int | None) -> bool:
        pages = list(islice(self._ancestors_from(last_page), PAGES_JUDGED + PAGES_COMPARED))
        # What came before the suspicion was last cleared has been counted already.
        judged = min(next((n + 1 for n, record in enumerate(pages) if not record.suspicion), len(pages)), PAGES_JUDGED)
        seen, links_seen = SeenDocuments(), set[str]()
        for steps_back, record in reversed(list(enumerate(pages))):
            if (page := stored_extract(self._ledger, record.id)) is None:
                continue
            seen.add(record.url, _text(page), record.url, record.depth)
            links = [url for url in page.links if not (url in links_seen or differ_only_in_numbers(url, record.url))]
            links_seen.update(links)
            for url, document in islice(filter(None, map(self._document_at, links)), LINKS_READ):
                if seen.add(url, _text(document), record.url, record.depth) and steps_back < judged:
                    return True
        return False

    def _ancestors_from(self, url_id: int | None) -> Iterator[UrlRecord]:
        while record := self._ledger.urls.get(url_id):
            yield record
            url_id = record.parent

    def _document_at(self, link: str) -> tuple[str, Extracted] | None:
        record = self._ledger.urls.find(self._admission.identify(link))
        for _ in range(MAX_REDIRECTS):
            if record is None or record.run != self._run or record.skip or record.dropped:
                break
            if not record.target:
                page = stored_extract(self._ledger, record.id)
                return (record.url, page) if page else None
            record = self._ledger.urls.find(record.target)
        return None


def _text(page: Extracted) -> str:
    return f"{page.title}\n{page.content}"


class UnlinkedDuplicates:
    """Forgets duplicates that nothing links to any more, such as the URLs of an earlier build of a site.

    No crawl asks for them again. Their text stays indexed under another URL.
    """

    def __init__(self, ledger: Ledger, run: int) -> None:
        self._ledger = ledger
        self._run = run
        self._kept_texts: set[tuple[str, str]] = set()  # of orphans that are the first with their text
        self._deferred: list[Orphan] = []

    def forget_deferred(self) -> None:
        deferred, self._deferred = self._deferred, []
        self._ledger.outbox.follow_pages()  # or the pages that the guard has let in would seem to have just changed
        for start in range(0, len(deferred), _BATCH):
            self.forget_among(deferred[start : start + _BATCH])

    def forget_among(self, orphans: list[Orphan]) -> set[int]:
        """Returns the ids of those that were forgotten."""
        ledger, forgotten, unlinked = self._ledger, [], []
        for url_id, parent in orphans:
            # A page that waits for the guard may have lost its links, or its own text, only for now.
            if ledger.suspects.get(url_id) or (parent and ledger.suspects.get(parent)):
                self._deferred.append((url_id, parent))
            else:
                unlinked.append(url_id)
        texts = ledger.urls.duplicates_of_reached(unlinked, self._run) if unlinked else {}
        for url_id, text in sorted(texts.items()):
            if text is None or text in self._kept_texts:
                forgotten.append(url_id)
                ledger.pages.set_pending_deletion(url_id, UNLINKED_DUPLICATE)
                ledger.responses.discard(url_id)
            else:
                self._kept_texts.add(text)
        ledger.urls.detach(forgotten)
        return set(forgotten)
