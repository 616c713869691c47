"""From a response to a document under today's rules. A crawl, `apply` and `explain` all go through here."""

from typing import NamedTuple, Protocol

from searchbot.document import Document
from searchbot.extract.pool.extractors import ExtractorPool
from searchbot.extract.pool.jobs import Job
from searchbot.extract.result import Extracted
from searchbot.indexing.documents import (
    build_document,
    decode_extract,
    document_digest,
    extract_digest,
    template_digest,
    text_rules_for,
)
from searchbot.indexing.templates.cleaning import Cleaned, clean
from searchbot.indexing.templates.template import Templates
from searchbot.indexing.verdicts import Verdict, judge
from searchbot.ledger import Ledger
from searchbot.ledger.responses import Head, Stored
from searchbot.profile.loader import Profile


class Address(Protocol):
    """What the rules need to know of a URL."""

    @property
    def url(self) -> str: ...
    @property
    def site(self) -> str: ...
    @property
    def role(self) -> str: ...
    @property
    def named(self) -> bool: ...


class ReadPage(NamedTuple):
    """A response with its decoded extract."""

    head: Head
    extracted: Extracted
    input_digest: str  # of all that the extract was made from

    @classmethod
    def of(cls, stored: Stored) -> "ReadPage":
        return cls(stored.head, decode_extract(stored.extract), stored.input_digest)


class PageProcessor:
    """Extracts, judges and builds. It writes nothing. Each step raises if a pattern takes too long."""

    def __init__(self, profile: Profile, ledger: Ledger, extractors: ExtractorPool) -> None:
        self.templates = Templates(ledger, profile.readers)
        self._profile = profile
        self._ledger = ledger
        self._extractors = extractors

    async def extract(self, address: Address, head: Head, body: bytes | int, known: Stored | None = None) -> Stored:
        """`body` may be the id of the URL whose stored body is meant. `known` is used again if it still holds."""
        if known and known.head.digest == head.digest:
            head = head._replace(changed=known.head.changed)
        rules = text_rules_for(self._profile, address.url, address.role)
        input_digest = extract_digest(head, rules, address.role)
        if known and known.input_digest == input_digest:
            return Stored(head, input_digest, known.extract)
        source = self._ledger.responses.body(body) if isinstance(body, int) else body
        job = Job(source, head.content_type, address.url, rules, address.role, head.links)
        return Stored(head, input_digest, await self._extractors.extract(job))

    def judge(self, address: Address, page: ReadPage) -> Verdict:
        return judge(self._profile, address.url, address.role, page.head, page.extracted, named=bool(address.named))

    def clean(self, address: Address, page: ReadPage) -> Cleaned:
        return clean(address.url, page.extracted, self.templates.of_page(address.site, address.url))

    def build(self, address: Address, page: ReadPage, cleaned: Cleaned) -> tuple[Document, str]:
        return build_cleaned(self._profile, address, page, cleaned)


def build_cleaned(profile: Profile, address: Address, page: ReadPage, cleaned: Cleaned) -> tuple[Document, str]:
    """The document, and a digest of all that it was made from."""
    override = profile.overrides.of(address.url)
    document = build_document(profile, address.url, address.role, page.head, cleaned, override)
    return document, document_digest(page.input_digest, template_digest(cleaned), document)
