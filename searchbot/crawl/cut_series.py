"""Series that were cut as endless, though their last pages still link to new documents.

They are judged when nothing else is due. All those documents have been read by then, in a crawl and in `apply` alike.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from searchbot.crawl.documents import stored_extract
from searchbot.extract.result import Extracted
from searchbot.ledger import Ledger
from searchbot.ledger.urls import Arrival, Visit
from searchbot.rules.admission import TRAP, Admission, Skip
from searchbot.rules.endless_series import ENDLESS_SERIES, SeenDocuments, differ_only_in_numbers
from searchbot.rules.traps import MAX_REDIRECTS

PAGES_JUDGED = 25  # before the cut
PAGES_COMPARED = 25  # before those, so that a yearly event in a monthly calendar is no news
LINKS_READ = 30  # of each page


class CutSeries:
    """Finds the URLs at which such series should go on."""

    def __init__(self, ledger: Ledger, admission: Admission, run: int) -> None:
        self._ledger = ledger
        self._admission = admission
        self._run = run
        self._leads_to_news = lru_cache(maxsize=100_000)(self._judge)

    def worth_going_on(self) -> list[Arrival]:
        cut = self._ledger.urls.skipped_as(str(Skip(TRAP, ENDLESS_SERIES)), self._run)
        return [visit.way._replace(suspicion=0, skip=None) for visit in cut if self._leads_to_news(visit.parent)]

    def _judge(self, last_page: int | None) -> bool:
        pages = list(islice(self._back_from(last_page), PAGES_JUDGED + PAGES_COMPARED))
        # What came before the suspicion was last cleared has been counted already.
        judged = min(next((n + 1 for n, visit in enumerate(pages) if not visit.suspicion), len(pages)), PAGES_JUDGED)
        seen, links_seen = SeenDocuments(), set[str]()
        for steps_back, visit in reversed(list(enumerate(pages))):
            if (page := stored_extract(self._ledger, visit.id)) is None:
                continue
            seen.add(visit.url, _text(page), visit.url, visit.depth)
            links = [url for url in page.links if not (url in links_seen or differ_only_in_numbers(url, visit.url))]
            links_seen.update(links)
            for url, document in islice(filter(None, map(self._document_at, links)), LINKS_READ):
                if seen.add(url, _text(document), visit.url, visit.depth) and steps_back < judged:
                    return True
        return False

    def _back_from(self, url_id: int | None) -> Iterator[Visit]:
        while visit := self._ledger.urls.get(url_id):
            yield visit
            url_id = visit.parent

    def _document_at(self, link: str) -> tuple[str, Extracted] | None:
        visit = self._ledger.urls.find(self._admission.identify(link))
        for _ in range(MAX_REDIRECTS):
            if visit is None or visit.run != self._run or visit.skip or visit.dropped:
                break
            if not visit.target:
                page = stored_extract(self._ledger, visit.id)
                return (visit.url, page) if page else None
            visit = self._ledger.urls.find(visit.target)
        return None


def _text(page: Extracted) -> str:
    return f"{page.title}\n{page.content}"
