"""The short way for an apply after an edit to routes or categories: no walk and no pipelines, only new labels."""

import asyncio

import msgspec

from searchbot.extract.result import EXTRACTOR_VERSION
from searchbot.indexing.delivery import Delivery
from searchbot.indexing.documents import labels_digest, labels_of
from searchbot.indexing.verdicts import hiding_reason
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import digest_values
from searchbot.profile.loader import Profile
from searchbot.rules.pages.overrides import Entry


class _MetaOnly(msgspec.Struct):
    meta: dict[str, list[str]] = {}


_decode = msgspec.msgpack.Decoder(_MetaOnly).decode


def all_but_labels(profile: Profile) -> str:
    """Changes with any rule that decides which pages there are, or what they say."""
    admission = profile.admission
    return digest_values(
        EXTRACTOR_VERSION,
        profile.options.model_dump(
            mode="json", exclude={"elasticsearch", "ledger", "log", "schedule", "revisit", "sinks"}
        ),
        [(url, start.role) for url, start in admission.starts.items()],
        [rule.pattern.line for rule in admission.url_filter.rules],
        [
            (entry.line.text, _cited_line(entry), entry.settings)
            for entry in profile.overrides.entries
            if entry.settings
        ],
    )


def _cited_line(entry: Entry) -> str | None:
    return hiding_reason(entry) if entry.settings.get("hide") else None


async def relabel(ledger: Ledger, profile: Profile, delivery: Delivery) -> None:
    for batch in ledger.pages.with_extracts():
        for page, role, extract in batch:
            override = profile.overrides.of(page.url)
            index, categories = labels_of(profile, page.url, role, _decode(extract).meta, override)
            input_digest = f"{page.input_digest.partition(' ')[0]} {labels_digest(index, categories)}"
            if input_digest != page.input_digest:
                ledger.pages.relabel(page, index, categories, input_digest)
                await delivery.admit()
        await asyncio.sleep(0)
