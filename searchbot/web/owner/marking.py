"""Which parts of a page's visible text are indexed."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from searchbot.extract.pool.extractors import ExtractionError, ExtractorPool
from searchbot.extract.pool.jobs import Job
from searchbot.indexing.documents import decode_extract, text_rules_for
from searchbot.ledger import Ledger
from searchbot.profile.loader import Profile

MAX_WORDS_COMPARED = 5000  # comparing is quadratic

_WORD = re.compile(r"\w+|\W")


class Passage(NamedTuple):
    """A stretch of visible text, and whether it is indexed."""

    text: str
    kept: bool


def visible_text(profile: Profile, ledger: Ledger, url: str) -> str:
    """The stored page's text with no keep or ignore rule, and with its boilerplate."""
    record = ledger.urls.find(url)
    if not (record and (head := ledger.responses.head(record.id))):
        return ""
    rules = replace(text_rules_for(profile, url, record.role), regions=(), boilerplate="off")
    return asyncio.run(_extract(Job(ledger.responses.body(record.id), head.content_type, url, rules, record.role)))


def mark(visible: str, indexed: str) -> list[Passage]:
    """The kept passages add up to exactly the indexed text, and the dropped ones stand where they were."""
    passages = []
    for before, after in _changes(_lines(visible), _lines(indexed)):
        old, new = _WORD.findall(before), _WORD.findall(after)
        # An ignore rule can cut words out of a line.
        is_cut = before != after and old and new and len(old) + len(new) <= MAX_WORDS_COMPARED
        for was, now in _changes(old, new) if is_cut else [(before, after)]:
            if was != now and was.strip():
                passages.append(Passage(was, kept=False))
            if now:
                passages.append(Passage(now, kept=True))
    return passages


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in text.split("\n")] if text else []


def _changes(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    for _, old_start, old_stop, new_start, new_stop in SequenceMatcher(str.isspace, old, new).get_opcodes():
        yield "".join(old[old_start:old_stop]), "".join(new[new_start:new_stop])


async def _extract(job: Job) -> str:
    workers = ExtractorPool(1)
    try:
        return decode_extract(await workers.extract(job)).content
    except ExtractionError:  # the indexed text can still be shown
        return ""
    finally:
        workers.close()
