"""What an edit to the text rules takes away, and which of their selectors find nothing."""

from collections.abc import Iterator

from searchbot.extract.result import Extracted
from searchbot.rules.pages.likeness import excerpt, longest_lost_line
from searchbot.rules.pages.regions import TextRules
from searchbot.terminal import counted


class TextEdits:
    """Counts lost words and unused selectors over the pages that a run reads, for the summary of `apply`."""

    def __init__(self, rules: TextRules) -> None:
        self._rules = rules
        self._idle_regions = {region.line for region in rules.regions}
        self._idle_fields = {field.tag: field for field in rules.fields}
        self._has_read = False
        self._pages = self._words = self._lost_words = 0
        self._example = (0, "", "")  # lost words, URL, passage

    def note_matches(self, url: str, page: Extracted) -> None:
        """Notes which selectors matched a page that was extracted under today's rules."""
        self._has_read = True
        if self._idle_regions and page.matched_regions:
            regions = self._rules.for_url(url).regions
            self._idle_regions.difference_update(regions[position].line for position in page.matched_regions)
        for tag in self._idle_fields.keys() & page.meta.keys():
            del self._idle_fields[tag]

    def note_edit(self, url: str, old: str, new: str) -> None:
        words = len(old.split())
        if (lost := words - len(new.split())) > 0:
            self._pages += 1
            self._words += words
            self._lost_words += lost
            if lost > self._example[0]:
                self._example = (lost, url, excerpt(longest_lost_line(old, new)))

    def lines(self) -> Iterator[str]:
        if self._pages:
            _, url, passage = self._example
            yield (
                f"  The text rules take {self._lost_words:,} of {counted(self._words, 'word')} "
                f"({self._lost_words / self._words:.0%}) from {counted(self._pages, 'page')}"
            )
            yield f"      {url} loses “{passage}”"
        if self._has_read:
            yield from (f"  {line} matches nothing" for line in sorted(self._idle_regions))
            yield from (f"  The field {one.css or one.xpath} matches nothing" for one in self._idle_fields.values())
