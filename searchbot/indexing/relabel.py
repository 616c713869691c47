"""An apply after an edit to routes or categories. It gives the pages new labels, and skips links and pipelines."""

import asyncio

import msgspec

from searchbot.indexing.delivery import Delivery
from searchbot.indexing.documents import labels_digest, labels_of
from searchbot.ledger import Ledger
from searchbot.profile.loader import Profile


class _MetaOnly(msgspec.Struct):
    meta: dict[str, list[str]] = {}


_decode = msgspec.msgpack.Decoder(_MetaOnly).decode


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
