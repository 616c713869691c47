"""Duplicates that nothing links to any more, such as the URLs of an earlier build of a site."""

from searchbot.ledger import Ledger
from searchbot.rules.reasons import Kind, Reason

UNLINKED_DUPLICATE = str(Reason(Kind.DUPLICATE, "nothing links to it any more"))


class UnlinkedDuplicates:
    """Forgets them among a run's orphans, so that no crawl asks for them again. Their text stays indexed."""

    def __init__(self, ledger: Ledger, run: int) -> None:
        self._ledger = ledger
        self._run = run
        self._kept_texts: set[tuple[str, str]] = set()  # of orphans that are the first with their text

    def forget_among(self, orphans: list[int]) -> set[int]:
        """Returns the ids of those that were forgotten."""
        ledger, forgotten = self._ledger, []
        texts = ledger.urls.duplicates_of_reached(orphans, self._run) if orphans else {}
        for url_id, text in sorted(texts.items()):
            if text is None or text in self._kept_texts:
                forgotten.append(url_id)
                ledger.pages.set_pending_deletion(url_id, UNLINKED_DUPLICATE)
                ledger.responses.discard(url_id)
            else:
                self._kept_texts.add(text)
        ledger.urls.detach(forgotten)
        return set(forgotten)
