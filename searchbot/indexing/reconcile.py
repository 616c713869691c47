"""Before a run: find out what the index really holds, and rebuild what has outdated mappings."""

import shlex

from searchbot.backends.contract import Backend
from searchbot.indexing.delivery import as_changes
from searchbot.indexing.readers import APPLIED_READERS
from searchbot.indexing.writers import begin_writing, end_writing, labels_its_writes
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import digest_document
from searchbot.ledger.pages import Extras
from searchbot.ledger.runs import REFRESH
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.rules.reasons import Kind
from searchbot.rules.urls.addresses import site_of
from searchbot.rules.urls.admission import Admission
from searchbot.terminal import tell

_GENERATIONS = "index generations"


def reconcile(ledger: Ledger, backend: Backend, admission: Admission) -> None:
    """Costs two counts an index, unless the index is new, was emptied, or was written by another ledger."""
    all_stats = backend.index_stats()
    counts = {index: stats.documents for index, stats in all_stats.items()}
    generations = {index: stats.generation for index, stats in all_stats.items()}
    known_generations = ledger.runs.fact(_GENERATIONS) or {}
    replaced = {index for index in generations if generations[index] != known_generations.get(index)}
    is_tracked = labels_its_writes(ledger)
    overwritten = (begin_writing(ledger, backend) & generations.keys()) - replaced
    is_alike = counts == ledger.outbox.count_by_index(delivered=True) and generations == known_generations
    if is_tracked and is_alike and not overwritten:
        return
    if overwritten:
        tell(
            f"Something else, such as a second checkout, has changed this profile's documents in "
            f"{', '.join(sorted(overwritten))}. They are written again from this ledger."
        )
    ledger.outbox.forget_deliveries()
    for position, (document_id, document) in enumerate(backend.scan()):
        url = document.get("source_url") or document["url"]
        record = ledger.urls.find(url)
        url_id = record.id if record else 0
        known = ledger.outbox.knows(document["index"], document_id)
        # A new ledger takes in everything, so that the guard sees what a mistaken filter would remove.
        if not known and _is_undecided(ledger, record) and not (is_tracked and _is_filtered(admission, url)):
            # Nothing says that it is gone, so it stays until a crawl has asked the site.
            url_id = ledger.urls.adopt(url, site_of(url))
            ledger.pages.save(url_id, url, document, Extras())
        ledger.outbox.note_delivered(document["index"], document_id, url_id, url, digest_document(document))
        if position % 1000 == 0:
            ledger.outbox.follow_pages()
    ledger.outbox.follow_pages()
    ledger.outbox.resend_what_differs(replaced | overwritten)
    ledger.runs.set_fact(_GENERATIONS, generations)
    ledger.runs.set_fact(APPLIED_READERS, False)  # pages may have been taken over


def _is_undecided(ledger: Ledger, record: UrlRecord | None) -> bool:
    """Neither the site's answer nor a rule has decided about the URL."""
    return record is None or (
        record.outcome in (None, Outcome.FAILED) and not record.skip and not ledger.pages.get(record.id)
    )


def _is_filtered(admission: Admission, url: str) -> bool:
    skip = url not in admission.starts and admission.skip(url, depth=0)
    return bool(skip and skip.kind == Kind.FILTERED)


def remember_generations(ledger: Ledger, backend: Backend) -> None:
    """Adds the indices that the run created. One that was replaced meanwhile is left for the next run to notice."""
    current = {index: stats.generation for index, stats in backend.index_stats().items()}
    before = ledger.runs.fact(_GENERATIONS) or {}
    ledger.runs.set_fact(_GENERATIONS, {index: before.get(index, generation) for index, generation in current.items()})
    end_writing(ledger, backend)
    if ledger.runs.recent(1)[0].kind != REFRESH:
        for other in backend.overlapping_profiles():
            tell(
                f"The profile {other} has the same pages in the same index, so searches of that index find them twice. "
                f"If that is this profile's old name, run: searchbot drop {shlex.quote(other)}"
            )


def rebuild_outdated(ledger: Ledger, backend: Backend) -> None:
    for index in backend.outdated():
        tell(f"Rebuilding {index} with today's mappings; the old one answers searches meanwhile.")
        backend.rebuild(index, as_changes(ledger.outbox.entries_of(index)))
        ledger.outbox.note_rebuilt(index)
        generations = ledger.runs.fact(_GENERATIONS)
        ledger.runs.set_fact(_GENERATIONS, {name: known for name, known in generations.items() if name != index})
