"""Lines of a profile that do nothing."""

from collections.abc import Iterator, Sequence

from searchbot.crawl.documents import decode_extract, extract_stamp
from searchbot.ledger import Ledger
from searchbot.profile.loader import Profile
from searchbot.rules.literal_heads import shadows
from searchbot.rules.pattern import Line, Pattern

MATCHED_NOTHING = "matched nothing in the last crawl."

Warnings = Iterator[tuple[Line, str]]


def find_idle_lines(profile: Profile, ledger: Ledger) -> dict[Line, str]:
    url_filter = profile.admission.url_filter
    ordered = [[route.pattern for route in profile.routes]]
    if url_filter.mode == "first-match":
        ordered.append([rule.pattern for rule in url_filter.rules])
    warnings: dict[Line, str] = {}
    if ledger.runs.last_complete("crawl"):
        run = ledger.runs.last_complete()
        warnings.update(_idle_in_urls(profile, ledger, run))
        warnings.update(_idle_in_pages(profile, ledger, run))
    for patterns in ordered:
        warnings.update(_shadowed(patterns))
    return warnings


def _shadowed(patterns: Sequence[Pattern]) -> Warnings:
    for position, later in enumerate(patterns):
        if earlier := next((pattern for pattern in patterns[:position] if shadows(pattern, later)), None):
            yield later.line, _shadow_warning(earlier)


def _shadow_warning(earlier: Pattern) -> str:
    return f"shadowed by {earlier.line}, which comes first and takes its URLs. Move this line above that one."


class _Usage:
    """Which of some patterns have decided a URL, and which lost theirs to an earlier one."""

    def __init__(self, patterns: Sequence[Pattern], *, first_decides: bool = False) -> None:
        self._patterns = patterns
        self._first_decides = first_decides
        self._idle: dict[Line, tuple[Pattern, Pattern | None]] = {p.line: (p, None) for p in patterns}

    def see(self, url: str) -> None:
        for pattern, _ in list(self._idle.values()):
            if pattern.search_url(url):
                first = next(p for p in self._patterns if p.search_url(url)) if self._first_decides else pattern
                if first is pattern:
                    del self._idle[pattern.line]
                else:
                    self._idle[pattern.line] = (pattern, first)

    def warnings(self) -> Warnings:
        return ((line, _shadow_warning(by) if by else MATCHED_NOTHING) for line, (_, by) in self._idle.items())


def _idle_in_urls(profile: Profile, ledger: Ledger, run: int) -> Warnings:
    url_filter = profile.admission.url_filter
    filters = _Usage([rule.pattern for rule in url_filter.rules], first_decides=url_filter.mode == "first-match")
    routes = _Usage([route.pattern for route in profile.routes], first_decides=True)
    categories = _Usage([rule.pattern for rule in profile.categories.by_url])
    required = [rule.pattern for rule in url_filter.rules if rule.accepts and url_filter.mode == "all"]
    required_never_meet = len(required) > 1
    for fate in ledger.findings.fates(run):
        if fate.url in profile.admission.scope:
            filters.see(fate.url)
            required_never_meet = required_never_meet and not all(p.search_url(fate.url) for p in required)
        if fate.is_page:
            routes.see(fate.url)
            categories.see(fate.url)
    if required_never_meet:
        yield (
            required[-1].line,
            "a URL must match all + lines, and none in the last crawl did. Join them with |.",
        )
    for usage in (filters, routes, categories):
        yield from usage.warnings()


def _idle_in_pages(profile: Profile, ledger: Ledger, run: int) -> Warnings:
    tags = {rule.tag for rule in profile.categories.by_meta}
    regions = {region.line for region in profile.text_rules.regions}
    for url, stored in ledger.responses.of_run(run):
        if not (tags or regions):
            break
        page, rules = decode_extract(stored.extract), profile.text_rules.for_url(url)
        tags -= page.meta.keys()
        # Of rules that were edited since, nothing is known until they are applied.
        tried = stored.stamp == extract_stamp(stored.head, rules)
        regions -= {rules.regions[n].line for n in (page.matched_regions if tried else range(len(rules.regions)))}
    yield from ((rule.line, MATCHED_NOTHING) for rule in profile.categories.by_meta if rule.tag in tags)
    yield from ((line, MATCHED_NOTHING) for line in regions)
