"""regex-urlfilter.txt: which URLs are crawled."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from searchbot.rules.patterns.literal_heads import exclude_each_other, matches_whatever_follows
from searchbot.rules.patterns.pattern import Line, Pattern, RuleError
from searchbot.rules.patterns.pattern_index import IndexedRules

FilterMode = Literal["all", "first-match"]

_OTHER_MODE = "If the first matching line should decide, as in Nutch, set url_filter_mode: first-match in profile.yml."


class FilterRule(NamedTuple):
    """A + or - line of the URL filter."""

    accepts: bool
    pattern: Pattern


def parse_filter_rule(line: Line, *, ignore_case: bool = False) -> FilterRule:
    sign, source = line.text[0], line.text[1:].strip()
    if sign not in "+-":
        raise RuleError(line, "the line has no sign. Start it with + to require the pattern or - to reject it.")
    return FilterRule(sign == "+", Pattern.java(source, line, ignore_case=ignore_case))


class UrlFilter:
    """Accepts or rejects a URL, by all lines of the filter or by the first that matches."""

    def __init__(self, rules: Sequence[FilterRule], mode: FilterMode) -> None:
        self.rules = IndexedRules(rules)
        self._required = [rule for rule in rules if rule.accepts]
        self._file = rules[0].pattern.line.file if rules else None
        self.mode = mode
        if mode == "all":
            self._refuse_if_nothing_passes()

    def rejection(self, url: str) -> str | None:
        """Why the URL is rejected, if it is."""
        if self.mode == "first-match":
            deciding = next((rule for rule in self.rules.candidates(url) if rule.pattern.search_url(url)), None)
            if deciding is None:
                return f"no line of {self._file} matches" if self._file else None
            return None if deciding.accepts else f"matches {deciding.pattern.line}"
        rejecting = [rule for rule in self.rules.candidates(url) if not rule.accepts]
        for accepts, pattern in rejecting + self._required:
            if bool(pattern.search_url(url)) != accepts:
                return f"does not match {pattern.line}" if accepts else f"matches {pattern.line}"
        return None

    def _refuse_if_nothing_passes(self) -> None:
        required = {pattern.source: pattern for accepts, pattern in self.rules if accepts}
        suspects = {rule.pattern.line for rule in self.rules.candidates("https://")}
        for pattern in (pattern for accepts, pattern in self.rules if not accepts):
            everything = pattern.line in suspects and all(
                matches_whatever_follows(pattern, scheme) for scheme in ("http://", "https://", "file://")
            )
            if everything or pattern.source in required:
                cause = "in mode all, this line rejects every URL, so the file can accept nothing. Remove it."
                raise RuleError(pattern.line, f"{cause} {_OTHER_MODE}")
        # Neighbours in sorted order are enough to find a clash, and keep a long file quick.
        anchored = [required[source] for source in sorted(required) if source.startswith("^")]
        for position in range(len(anchored)):
            for pair in combinations(anchored[position : position + 3], 2):
                if exclude_each_other(*pair):
                    first, second = sorted(pattern.line for pattern in pair)
                    cause = (
                        f"in mode all, a URL must match every + line, but none can match both this one and {first}. "
                        "Join them into one line with |."
                    )
                    raise RuleError(second, f"{cause} {_OTHER_MODE}")
