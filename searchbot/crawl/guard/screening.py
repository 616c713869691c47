"""Sets an answer aside as it arrives if it would cost a page its text, or may be an error page."""

from searchbot.crawl.guard.answers import Answer, Reply, encode_answer, indexed_text
from searchbot.ledger import Ledger
from searchbot.ledger.responses import Stored
from searchbot.ledger.suspects import Cause
from searchbot.ledger.urls import Visit
from searchbot.rules.roles import Role
from searchbot.rules.urls import is_file

MAX_ERROR_PAGE_WORDS = 300  # distinct ones

_CRAWLED_SITES = "crawled sites"


class Screen:
    """Decides which answers wait for the review. All others go on at once."""

    def __init__(self, ledger: Ledger, run: int, *, is_refresh: bool) -> None:
        self._ledger = ledger
        self._run = run
        self._is_refresh = is_refresh
        self._crawled_sites = set(ledger.runs.fact(_CRAWLED_SITES) or ())
        self.is_needed = ledger.pages.any() or ledger.suspects.any()  # a first crawl has nothing to lose

    def clear(self, visit: Visit) -> None:
        """A newer answer has come."""
        if self.is_needed:
            self._ledger.suspects.remove(visit.id)

    def measure(self, visit: Visit, reply: Reply) -> Answer | None:
        """The answer, if it has to wait."""
        if not self.is_needed:
            return None
        if (old := indexed_text(self._ledger, visit.id)) is None:
            return Answer.of(visit.url, reply, None) if self._may_be_error_page(visit, reply) else None
        if reply.text == old and not reply.note:
            return None
        answer = Answer.of(visit.url, reply, old)
        return answer if answer.removes or answer.has_shrunk or (answer.sketch and is_on_web(visit)) else None

    def set_aside(
        self, visit: Visit, cause: Cause, answer: Answer, stored: Stored | None = None, body: bytes | None = None
    ) -> None:
        self._ledger.suspects.add(visit.id, visit.site, self._run, cause, encode_answer(answer), stored, body)

    def _may_be_error_page(self, visit: Visit, reply: Reply) -> bool:
        if reply.note or reply.text is None or not is_on_web(visit):
            return False
        if visit.site not in self._crawled_sites or (visit.is_requested and not self._is_refresh):
            return False
        return bool(visit.redirects) or len(reply.text.words()) <= MAX_ERROR_PAGE_WORDS


def is_on_web(visit: Visit) -> bool:
    """Files and rows have no error pages."""
    return visit.role != Role.ROW and not is_file(visit.url)


def note_crawled_sites(ledger: Ledger) -> None:
    """After a complete crawl. Until then a site's new pages are indexed as they come."""
    if ledger.pages_changed or ledger.runs.fact(_CRAWLED_SITES) is None:
        ledger.runs.set_fact(_CRAWLED_SITES, sorted(ledger.suspects.documents_by_site()))
