"""Which parts of a page's visible text are indexed, and what dropped the others."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from searchbot.extract.pool.extractors import ExtractionError, ExtractorPool
from searchbot.extract.pool.jobs import Job
from searchbot.extract.result import Extracted
from searchbot.indexing.documents import decode_extract
from searchbot.rules.pages.regions import TextRules
from searchbot.rules.patterns.pattern import RunawayPatternError

MAX_WORDS_COMPARED = 5000  # comparing is quadratic
TEMPLATE = "the site's template"

_WORD = re.compile(r"\w+|\W")


class Passage(NamedTuple):
    """A stretch of visible text."""

    text: str
    dropped_by: str | None = None


class Step(NamedTuple):
    """The text that is left after one more cause has dropped some."""

    cause: str
    text: str


async def trace_text(job: Job, page: Extracted, indexed: str) -> list[Passage]:
    """Extracts the page again, with one more rule each time. `page` is the result of them all."""
    stages = _stages(job.rules, page) if page.media_type == "text/html" else []
    with closing(ExtractorPool(1)) as workers:
        try:
            texts = [decode_extract(await workers.extract(job._replace(rules=rules))).content for rules, _ in stages]
        except (ExtractionError, RunawayPatternError):  # the indexed text can still be shown
            stages, texts = [], []
    visible, *later = *texts, page.content
    steps = [Step(cause, text) for (_, cause), text in zip(stages, later, strict=True)]
    return mark(visible, [*steps, Step(TEMPLATE, indexed)])


def _stages(rules: TextRules, page: Extracted) -> list[tuple[TextRules, str]]:
    """Each cause in the order in which it acts, with the rules that have acted before it."""
    matched = [rules.regions[position] for position in page.matched_regions]
    keeps = [region for region in matched if region.keeps]
    causes = [(keeps, "being outside " + " and ".join(str(region.line) for region in keeps))] if keeps else []
    causes += [([region], str(region.line)) for region in matched if not region.keeps]
    if rules.boilerplate != "off" and not keeps:
        causes.append(([], f"boilerplate removal ({rules.boilerplate})"))
    stages, earlier = [], replace(rules, regions=(), boilerplate="off")
    for regions, cause in causes:
        stages.append((earlier, cause))
        earlier = replace(earlier, regions=(*earlier.regions, *regions))
    return stages


def mark(visible: str, steps: Iterable[Step]) -> list[Passage]:
    """The kept passages add up to exactly the last step's text, and the dropped ones stand where they were."""
    passages = [Passage("".join(_lines(visible)))]
    for step in steps:
        passages = list(_after(passages, step))
    return [passage for passage in _joined(passages) if passage.text.strip() or not passage.dropped_by]


def _after(passages: list[Passage], step: Step) -> Iterator[Passage]:
    rest = deque(passages)
    for was, now in _edits("".join(text for text, dropped_by in passages if not dropped_by), step.text):
        length = len(was)
        while length:
            text, dropped_by = rest.popleft()
            if not dropped_by:
                if text[length:]:
                    rest.appendleft(Passage(text[length:]))
                text, dropped_by = text[:length], None if was == now else step.cause
                length -= len(text)
            yield Passage(text, dropped_by)
        if was != now:
            yield Passage(now)
    yield from rest


def _joined(passages: Iterable[Passage]) -> Iterator[Passage]:
    for dropped_by, group in groupby((one for one in passages if one.text), lambda one: one.dropped_by):
        yield Passage("".join(one.text for one in group), dropped_by)


def _edits(text: str, left: str) -> Iterator[tuple[str, str]]:
    """Each stretch of `text`, whose lines all end with a line break, and what has become of it."""
    for before, after in _changes(_lines(text.removesuffix("\n")), _lines(left)):
        old, new = (_WORD.findall(before), _WORD.findall(after)) if before != after else ([], [])
        # An ignore rule can cut words out of a line.
        is_cut = old and new and len(old) + len(new) <= MAX_WORDS_COMPARED
        yield from _changes(old, new) if is_cut else [(before, after)]


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in text.split("\n")] if text else []


def _changes(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    if old == new:
        yield "".join(old), "".join(new)
        return
    for _, old_start, old_stop, new_start, new_stop in SequenceMatcher(str.isspace, old, new).get_opcodes():
        yield "".join(old[old_start:old_stop]), "".join(new[new_start:new_stop])
