"""Lines of a profile that do nothing."""

from collections.abc import Iterator

from searchbot.indexing.documents import decode_extract, extract_digest, link_changes, text_rules_for
from searchbot.indexing.verdicts import matching_rules
from searchbot.ledger import Ledger
from searchbot.profile.loader import Profile
from searchbot.report.idle_overrides import MATCHED_NOTHING, find_idle_overrides
from searchbot.report.pins import find_idle_pins
from searchbot.rules.pages.regions import PageField
from searchbot.rules.patterns.literal_heads import examples, shadows
from searchbot.rules.patterns.pattern import Line, Pattern
from searchbot.rules.patterns.pattern_index import IndexedRules, Rule, required_texts

Warnings = Iterator[tuple[Line, str]]


def find_idle_lines(profile: Profile, ledger: Ledger) -> dict[Line, str]:
    url_filter = profile.admission.url_filter
    warnings: dict[Line, str] = {}
    if ledger.runs.last_complete("crawl"):
        run = ledger.runs.last_complete()
        warnings.update(_idle_in_urls(profile, ledger, run))
        warnings.update(_idle_in_pages(profile, ledger, run))
        warnings.update(find_idle_overrides(profile, ledger, run))
        warnings.update(find_idle_pins(profile, ledger))
    warnings.update(_shadowed(profile.routes))
    warnings.update(_shadowed(profile.readers.by_url))
    if url_filter.mode == "first-match":
        warnings.update(_shadowed(url_filter.rules))
    return warnings


def _shadowed(rules: IndexedRules[Rule]) -> Warnings:
    for later in (rule.pattern for rule in rules):
        candidates = (rule.pattern for rule in rules.candidates(" ".join([*examples(later), *required_texts(later)])))
        if earlier := next((p for p in candidates if p.line < later.line and shadows(p, later)), None):
            yield later.line, _shadow_warning(earlier)


def _shadow_warning(earlier: Pattern) -> str:
    return f"shadowed by {earlier.line}, which comes first and takes its URLs. Move this line above that one."


class _Usage:
    """Which lines have decided a URL, and which lost theirs to an earlier one."""

    def __init__(self, rules: IndexedRules[Rule], *, first_decides: bool = False) -> None:
        self._candidates = rules.candidates
        self._first_decides = first_decides
        self._idle = {rule.pattern.line: MATCHED_NOTHING for rule in rules}

    def see(self, url: str) -> None:
        matching = (
            [rule.pattern for rule in self._candidates(url) if rule.pattern.search_url(url)] if self._idle else []
        )
        for pattern in matching:
            if pattern is matching[0] or not self._first_decides:
                self._idle.pop(pattern.line, None)
            elif pattern.line in self._idle:
                self._idle[pattern.line] = _shadow_warning(matching[0])

    def warnings(self) -> Warnings:
        yield from self._idle.items()


def _idle_in_urls(profile: Profile, ledger: Ledger, run: int) -> Warnings:
    url_filter = profile.admission.url_filter
    filters = _Usage(url_filter.rules, first_decides=url_filter.mode == "first-match")
    routes = _Usage(profile.routes, first_decides=True)
    readers = _Usage(profile.readers.by_url, first_decides=True)
    idle_conditions = [*profile.admission.conditions.excluded, *profile.admission.conditions.required]
    idle_conditions += profile.admission.ignore_meta_robots
    idle_url_rules = [rule for rule in profile.admission.field_rules if rule.field == "url"]
    categories = _Usage(profile.categories.by_url)
    required = [rule.pattern for rule in url_filter.rules if rule.accepts and url_filter.mode == "all"]
    required_never_meet = len(required) > 1
    for fate in ledger.findings.fates(run):
        if fate.url in profile.admission.scope:
            filters.see(fate.url)
            idle_conditions = [test for test in idle_conditions if not test.search_url(fate.url)]
            idle_url_rules = [rule for rule in idle_url_rules if not rule.matches_url(fate.url)]
            required_never_meet = required_never_meet and not all(p.search_url(fate.url) for p in required)
        if fate.is_page:
            routes.see(fate.url)
            readers.see(fate.url)
            categories.see(fate.url)
    if required_never_meet:
        yield (
            required[-1].line,
            "a URL must match all + lines, and none in the last crawl did. Join them with |.",
        )
    yield from ((test.line, MATCHED_NOTHING) for test in idle_conditions)
    yield from ((rule.line, MATCHED_NOTHING) for rule in idle_url_rules)
    for usage in (filters, routes, readers, categories):
        yield from usage.warnings()


def _idle_in_pages(profile: Profile, ledger: Ledger, run: int) -> Warnings:
    # init writes the line for authors, before anyone knows whether the site names them.
    tags = {rule.tag for rule in profile.categories.by_meta} - {"author"}
    regions = {region.line for region in profile.text_rules.regions}
    exclusions = {rule.line for rule in profile.admission.field_rules if rule.field != "url"}
    rewrites = {rewrite.line for rewrite in profile.rewrites}
    fields = {field: MATCHED_NOTHING for field in profile.text_rules.fields if field.fills}
    for url, role, stored in ledger.responses.of_run(run):
        if not (tags or regions or exclusions or rewrites or fields):
            break
        page, rules = decode_extract(stored.extract), text_rules_for(profile, url, role)
        tags -= page.meta.keys()
        # Of rules that were edited since, nothing is known until they are applied.
        tried = stored.input_digest == extract_digest(stored.head, rules, role)
        regions -= {rules.regions[n].line for n in (page.matched_regions if tried else range(len(rules.regions)))}
        for position, field in enumerate(rules.fields):
            if field not in fields:
                continue
            if not tried or (decider := page.filled_by.get(field.fills or "")) == position:
                del fields[field]
            elif values := page.meta.get(field.tag):
                is_shadowed = decider is not None and decider < position
                fields[field] = "an earlier entry fills its field." if is_shadowed else unreadable(field, values[0])
        if not tried:
            tags -= {field.tag for field in rules.fields}
            exclusions -= {rule.line for rule in profile.admission.field_rules if rule.field in ("html", "text")}
        if exclusions:
            exclusions -= {rule.line for rule in matching_rules(profile, url, page)}
        if rewrites:
            rewrites.difference_update(cause for _, cause in link_changes(profile, url, page))
    yield from ((rule.line, MATCHED_NOTHING) for rule in profile.categories.by_meta if rule.tag in tags)
    yield from ((line, MATCHED_NOTHING) for line in regions | exclusions | rewrites)
    yield from ((field.line, warning) for field, warning in fields.items() if field.line)


def unreadable(field: PageField, value: str) -> str:
    wanted = "language code" if field.fills == "language" else "clear date"
    return f"selects “{value[:60]}”, which holds no {wanted}. Select another element or an attribute."
