"""Finds a text's sections again after the text was changed, as by trafilatura or by a user's pipeline."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from searchbot.document import Section

_WORD = re.compile(r"[^\W_]+")
_RUN = 3  # words in a row that identify a place, if they occur only once
_MAX_GAP = 200  # words in which a title is looked for


def realign(sections: Sequence[Section], old: str, new: str) -> list[Section]:
    """A section is dropped if its title lost a word, because its anchor may repeat that word."""
    if not sections or old == new:
        return list(sections)
    alignment = _Alignment(old, new)
    found = [(section, moved) for section in sections if (moved := alignment.move(section))]
    realigned: dict[int, Section] = {}
    for section, moved in found:
        # Where text went missing, an end is a guess, and the start of the section after it is not.
        following = bisect_left(found, section.end, key=lambda pair: pair[0].start)
        limit = found[following][1].start if following < len(found) else 0
        realigned[moved.start] = moved._replace(end=limit) if moved.title_end <= limit < moved.end else moved
    return sorted(realigned.values())


def with_lost_titles(sections: Sequence[Section], old: str, new: str) -> str:
    """The new text, with the title put back before each section of which it has only the text."""
    kept = {section.anchor for section in realign(sections, old, new)}
    lost = {section.anchor: section for section in sections if section.anchor not in kept}
    texts = [section._replace(start=section.title_end) for section in lost.values()]
    pieces, position = [], 0
    for text in realign(texts, old, new):
        title, line_start = lost[text.anchor], new.rfind("\n", 0, text.start) + 1
        pieces += [new[position:line_start], old[title.start : title.title_end], "\n"]
        position = line_start
    return "".join(pieces) + new[position:]


class _Words:
    """A text's words, without regard to case, spacing and punctuation."""

    def __init__(self, text: str) -> None:
        found = list(_WORD.finditer(text))
        self.text = text
        self.words = [word[0].casefold() for word in found]
        self.starts = [word.start() for word in found]
        self.ends = [word.end() for word in found]

    def at(self, offset: int) -> int:
        return bisect_left(self.starts, offset)

    def unique_runs(self) -> dict[tuple[str, ...], int]:
        places: dict[tuple[str, ...], int] = {}
        for place, run in enumerate(zip(*(self.words[skip:] for skip in range(_RUN)), strict=False)):
            places[run] = -1 if run in places else place
        return {run: place for run, place in places.items() if place >= 0}

    def begins_line(self, place: int) -> bool:
        return not place or "\n" in self.text[self.ends[place - 1] : self.starts[place]]


class _Alignment:
    """Pairs the places that two versions of a text have in common."""

    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = _Words(old), _Words(new)
        new_runs = self._new.unique_runs()
        pairs = [(place, new_runs[run]) for run, place in self._old.unique_runs().items() if run in new_runs]
        pairs = [(-1, -1), *pairs, (len(self._old.words), len(self._new.words))]
        self._from, self._to = zip(*pairs, strict=True)

    def move(self, section: Section) -> Section | None:
        old, new = self._old, self._new
        first, body, stop = old.at(section.start), old.at(section.title_end), old.at(section.end)
        if body == first:  # without a title, it begins with the first of its words that are left
            pair = bisect_left(self._from, first)
            if self._from[pair] + _RUN > stop:
                return None
            place = self._find(first, first + 1)
            start = title_end = new.starts[self._to[pair] if place is None else place]
        elif (place := self._find(first, body)) is not None:
            start, title_end = new.starts[place], new.ends[place + body - first - 1]
            lead, tail = old.text[section.start : old.starts[first]], old.text[old.ends[body - 1] : section.title_end]
            start -= len(lead) if new.text.endswith(lead, 0, start) else 0
            title_end += len(tail) if new.text.startswith(tail, title_end) else 0
        else:
            return None
        return Section(start, title_end, max(title_end, self._end(stop)), section.anchor)

    def _find(self, first: int, stop: int) -> int | None:
        """Where these words are now: beside the text that followed them, or that came before, or between the two."""
        words, new = self._old.words[first:stop], self._new
        after = bisect_left(self._from, first)
        beside = [first + self._to[pair] - self._from[pair] for pair in (after, after - 1)]
        gap = range(self._to[after - 1] + 1, self._to[after])[:_MAX_GAP]
        places = (*beside, *filter(new.begins_line, gap))
        return next((place for place in places if place >= 0 and new.words[place : place + len(words)] == words), None)

    def _end(self, stop: int) -> int:
        """Where the text that came before this word ends now."""
        new = self._new
        before = bisect_left(self._from, stop) - 1
        place = self._to[before] + stop - self._from[before]
        if self._to[before + 1] > self._to[before]:
            is_unchanged = stop < len(self._old.words) and self._from[before + 1] == stop
            place = self._to[before + 1] if is_unchanged else min(place, self._to[before + 1])
        return new.starts[place] if place < len(new.starts) else len(new.text)
