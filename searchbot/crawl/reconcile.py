"""Before a run: find out what the index really holds, and rebuild what has outdated mappings."""

from searchbot.crawl.delivery import as_changes
from searchbot.index.backend import Backend
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import digest_document
from searchbot.ledger.pages import Extras
from searchbot.ledger.urls import Outcome
from searchbot.rules.urls import site_of
from searchbot.terminal import tell

_GENERATIONS = "index generations"


def reconcile(ledger: Ledger, backend: Backend) -> None:
    """Costs one count, unless the index is new, was emptied, or was written by another ledger."""
    holdings = backend.holdings()
    counts = {index: holding.documents for index, holding in holdings.items()}
    generations = {index: holding.generation for index, holding in holdings.items()}
    known_generations = ledger.runs.fact(_GENERATIONS) or {}
    if counts == ledger.outbox.count_by_index(delivered=True) and generations == known_generations:
        return
    ledger.outbox.forget_deliveries()
    for position, (document_id, document) in enumerate(backend.scan()):
        url = document.get("source_url") or document["url"]
        visit = ledger.urls.find(url)
        url_id = visit.id if visit else 0
        known = ledger.outbox.knows(document["index"], document_id)
        if not known and (
            visit is None or (visit.outcome in (None, Outcome.FAILED) and not ledger.pages.get(visit.id))
        ):
            # Nothing says that it is gone, so it stays until a crawl has asked the site.
            url_id = ledger.urls.adopt(url, site_of(url))
            ledger.pages.save(url_id, url, document, Extras())
        ledger.outbox.note_delivered(document["index"], document_id, url_id, url, digest_document(document))
        if position % 1000 == 0:
            ledger.outbox.follow_pages()
    ledger.outbox.follow_pages()
    ledger.outbox.resend_what_differs(
        index for index in generations if generations[index] != known_generations.get(index)
    )
    ledger.runs.set_fact(_GENERATIONS, generations)


def remember_generations(ledger: Ledger, backend: Backend) -> None:
    """Adds the indices that the run created. One that was replaced meanwhile is left for the next run to notice."""
    current = {index: holding.generation for index, holding in backend.holdings().items()}
    before = ledger.runs.fact(_GENERATIONS) or {}
    ledger.runs.set_fact(_GENERATIONS, {index: before.get(index, generation) for index, generation in current.items()})


def rebuild_outdated(ledger: Ledger, backend: Backend) -> None:
    for index in backend.outdated():
        tell(f"Rebuilding {index} with today's mappings; the old one answers searches meanwhile.")
        backend.rebuild(index, as_changes(ledger.outbox.parcels_of(index)))
        ledger.outbox.note_rebuilt(index)
        generations = ledger.runs.fact(_GENERATIONS)
        ledger.runs.set_fact(_GENERATIONS, {name: known for name, known in generations.items() if name != index})
