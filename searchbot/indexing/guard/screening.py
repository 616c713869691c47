"""Sets an answer aside as it arrives if it would cost a page its text, or may be an error page."""

from searchbot.indexing.guard.answers import Answer, Reply, encode_answer, indexed_text
from searchbot.ledger import Ledger
from searchbot.ledger.responses import Stored
from searchbot.ledger.suspects import Cause
from searchbot.ledger.urls import UrlRecord
from searchbot.rules.urls.addresses import is_file
from searchbot.rules.urls.roles import Role

MAX_ERROR_PAGE_WORDS = 300  # distinct ones

_CRAWLED_SITES = "crawled sites"


class Screen:
    """Decides which answers wait for the review. All others go on at once."""

    def __init__(self, ledger: Ledger, run: int, *, is_incremental: bool) -> None:
        self._ledger = ledger
        self._run = run
        self._is_incremental = is_incremental
        self._crawled_sites = set(ledger.runs.fact(_CRAWLED_SITES) or ())
        self.is_needed = ledger.pages.any() or ledger.suspects.any()  # a first crawl has nothing to lose

    def clear(self, record: UrlRecord) -> None:
        """A newer answer has come."""
        if self.is_needed:
            self._ledger.suspects.remove(record.id)

    def measure(self, record: UrlRecord, reply: Reply) -> Answer | None:
        """The answer, if it has to wait."""
        if not self.is_needed:
            return None
        if (old := indexed_text(self._ledger, record.id)) is None:
            return Answer.of(record.url, reply, None) if self._may_be_error_page(record, reply) else None
        if reply.text == old and not reply.note:
            return None
        answer = Answer.of(record.url, reply, old)
        if answer.removes or answer.has_shrunk:
            return answer
        assert reply.text
        is_long = len(reply.text.words()) > MAX_ERROR_PAGE_WORDS
        is_edit = is_long and reply.text.title == old.title and not answer.loses_most
        return answer if answer.sketch and is_on_web(record) and not is_edit else None

    def set_aside(
        self, record: UrlRecord, cause: Cause, answer: Answer, stored: Stored | None = None, body: bytes | None = None
    ) -> None:
        self._ledger.suspects.add(record.id, record.site, self._run, cause, encode_answer(answer), stored, body)

    def _may_be_error_page(self, record: UrlRecord, reply: Reply) -> bool:
        if reply.note or reply.text is None or not is_on_web(record):
            return False
        if record.site not in self._crawled_sites or (record.is_requested and not self._is_incremental):
            return False
        return bool(record.redirects) or len(reply.text.words()) <= MAX_ERROR_PAGE_WORDS


def is_on_web(record: UrlRecord) -> bool:
    """Files and rows have no error pages."""
    return record.role != Role.ROW and not is_file(record.url)


def note_crawled_sites(ledger: Ledger) -> None:
    """After a complete crawl. Until then a site's new pages are indexed as they come."""
    if ledger.pages_changed or ledger.runs.fact(_CRAWLED_SITES) is None:
        ledger.runs.set_fact(_CRAWLED_SITES, sorted(ledger.suspects.documents_by_site()))
