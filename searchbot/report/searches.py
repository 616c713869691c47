"""The report's sections on what visitors search for, with the lines that would mend each search."""

import re
from collections.abc import Iterator

from searchbot.profile.files import PINS_FILE, SYNONYMS_FILE
from searchbot.profile.loader import Profile
from searchbot.profile.pins_file import PinReader
from searchbot.report.search_log import SearchLog, Tally
from searchbot.report.sections import Row, Section
from searchbot.rules.patterns.pattern import Line, RuleError
from searchbot.search.pins import has_operators, words_of
from searchbot.terminal import counted

MAX_ROWS = 1000  # of each section
OTHER_WORD = "YOUR WORD"

# What separates terms, sides or a comment in either file, and what may start a formula after a semicolon.
_SYNTAX = re.compile(r"[\\,;#=>→]|(?<=;)[-+@\"]")


def search_sections(profile: Profile) -> list[Section]:
    frequent, without_hits, unopened = list[Tally](), list[Tally](), list[Tally]()
    for tally in SearchLog(profile).tallies():
        kinds = ((frequent, True), (without_hits, not tally.hits), (unopened, tally.hits and not tally.openings))
        for listed, belongs in kinds:
            if belongs and len(listed) < MAX_ROWS:
                listed.append(tally)
    mender = _Mender(profile)
    return [
        Section("frequent_searches", "Most frequent searches", map(mender.row, frequent), "search"),
        Section("searches_without_hits", "Searches without hits", map(mender.row, without_hits), "search"),
        Section("searches_unopened", "Searches where nothing was opened", map(mender.row, unopened), "search"),
    ]


class _Mender:
    def __init__(self, profile: Profile) -> None:
        self._pins = PinReader(profile)
        self._any_page = "/YOUR-PAGE" if profile.admission.start_urls else "https://www.example.com/YOUR-PAGE"

    def row(self, tally: Tally) -> Row:
        hits = counted(tally.hits, "hit") + (" within a filter" if tally.is_filtered else "")
        opened = f"{counted(tally.openings, 'result')} opened" if tally.openings else "nothing opened"
        detail = f"{counted(tally.times, 'time')}, {hits}" + (f", {opened}" if tally.hits else "")
        return Row(tally.text, detail, lines_to_add=dict(self._lines(tally)))

    def _lines(self, tally: Tally) -> Iterator[tuple[str, str]]:
        is_plain = not has_operators(tally.text)
        if is_plain and not (tally.hits and tally.openings):
            # Only from the visitor's words to the owner's, so that other searches stay as they are.
            term = _escaped(" ".join(words_of(tally.text)))
            yield SYNONYMS_FILE, f"{term} => {term}, {OTHER_WORD}"
        page = tally.most_opened if self._can_be_pinned(tally.most_opened) else self._any_page
        yield PINS_FILE, f"{_escaped(tally.text)}->{page}"

    def _can_be_pinned(self, link: str) -> bool:
        """A pipeline or an override may have made any text a link."""
        try:
            self._pins.pin(Line(PINS_FILE, 0, f"a->{link}"))
        except RuleError:
            return False
        return link.isprintable() and " " not in link


def _escaped(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", text)
