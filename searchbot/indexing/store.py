"""Takes a page's finished document into the ledger, whose outbox leads to the index."""

from typing import Any

import msgspec

from searchbot.extract.realignment import realign
from searchbot.extract.result import Extracted
from searchbot.indexing.canonicals import join_canonical_group
from searchbot.indexing.delivery import Delivery
from searchbot.indexing.documents import readers_of
from searchbot.indexing.duplicates import own_fingerprint
from searchbot.ledger import Ledger
from searchbot.ledger.pages import Extras
from searchbot.ledger.templates import QUEUED
from searchbot.ledger.urls import Due, UrlRecord
from searchbot.profile.files import READERS_FILE
from searchbot.profile.loader import Profile
from searchbot.rules.reasons import Kind
from searchbot.rules.urls.routing import index_name_fault
from searchbot.rules.urls.traps import MAX_URL_LENGTH
from searchbot.search.sections import pack_sections


class DocumentStore:
    """Saves documents, and puts duplicates into one group."""

    def __init__(
        self, profile: Profile, ledger: Ledger, delivery: Delivery, *, skips_unaffected: bool, runs_users_code: bool
    ) -> None:
        self._profile = profile
        self._ledger = ledger
        self._delivery = delivery
        self._skips_unaffected = skips_unaffected
        self._runs_users_code = runs_users_code

    def may_skip(self, record: UrlRecord, input_digest: str) -> bool:
        """Whether the rest of the pipelines would make the same of the page as they did before."""
        if not self._skips_unaffected:
            return False
        if Kind.DROPPED_BY_USER.is_kind_of(record.dropped):
            return not self._runs_users_code
        saved = self._ledger.pages.get(record.id)
        return saved is not None and saved.input_digest == input_digest and not saved.pending_deletion

    async def save(
        self,
        record: UrlRecord,
        page: Extracted,
        input_digest: str,
        document: dict[str, Any],
        cleaned: Extracted,
    ) -> bool:
        """Returns whether a feed should get the document: not that of a duplicate, nor one that it has had already.

        `cleaned` is the page without its site's template.
        """
        ledger, profile = self._ledger, self._profile
        # A user's pipeline may have changed anything, and the ledger and index rest on these.
        msgspec.convert(document, _Essentials)
        if fault := index_name_fault(document["index"]):
            raise ValueError(f"an index name {fault}")
        document["profile"] = profile.name
        groups = list(readers_of(profile, record.url, record.role, page)[0])
        if document.pop("readers", groups) != groups:
            raise ValueError(f"a pipeline may not set readers. Name them in {READERS_FILE}")
        if groups:
            document["readers"] = groups
        if document["url"] != record.url:
            document["source_url"] = record.url

        before = ledger.pages.get(record.id) if record.due == Due.REPLAY else None
        extras = self._extras(record, cleaned, input_digest, document)._replace(
            title=page.title,
            full_title=page.full_title or page.title,
            # Copies on two sites stay duplicates, whatever each site's template takes from them.
            full_content=page.content if document.get("content") == cleaned.content else None,
        )
        saved = ledger.pages.save(record.id, record.url, document, extras)
        ledger.urls.set_dropped(record, None)
        if saved.canonical:
            saved = join_canonical_group(ledger, saved)
        elif not page.title and page.content and profile.overrides.of(record.url).get("title"):
            # Giving a title to an untitled page must not part it from its copies.
            saved = ledger.pages.set_duplicate_group(saved, own_fingerprint(profile, record, page))
        is_representative = ledger.pages.representative((saved.index_name, saved.duplicate_group)) == saved
        await self._delivery.admit()
        return is_representative and not (before and before.input_digest == QUEUED)

    def _extras(self, record: UrlRecord, page: Extracted, input_digest: str, document: dict[str, Any]) -> Extras:
        admission, emphases, link_texts = self._profile.admission, page.emphases, page.link_texts
        canonical = page.canonical and admission.identify(page.canonical)
        if admission.case_insensitive:
            link_texts = {admission.identify(url): texts for url, texts in link_texts.items()}
        # What a user's pipeline took out of the text must not stay searchable.
        if (content := str(document.get("content"))) != page.content:
            emphases = [text for text in emphases if text in content]
            link_texts = {url: [text for text in texts if text in content] for url, texts in link_texts.items()}
        return Extras(
            input_digest,
            canonical if canonical and canonical != record.url and len(canonical) <= MAX_URL_LENGTH else None,
            emphasis=emphases,
            link_texts=link_texts,
            sections=pack_sections(realign(page.sections, page.content, content), content),
        )


class _Essentials(msgspec.Struct):
    url: str
    index: str
    categories: dict[str, list[str]] = {}
