"""Why no crawl gets to a URL that the rules admit."""

from collections.abc import Iterator
from functools import lru_cache

from searchbot.crawl.links import refusal
from searchbot.indexing.documents import decode_extract
from searchbot.indexing.verdicts import judge
from searchbot.ledger import Ledger
from searchbot.ledger.responses import Stored
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.profile.loader import Profile
from searchbot.rules.reasons import Kind
from searchbot.rules.urls.addresses import origin_of
from searchbot.rules.urls.robots_txt import RobotsTxt

_parse_robots = lru_cache(maxsize=8)(RobotsTxt)


def stored_robots(profile: Profile, ledger: Ledger, url: str) -> RobotsTxt | None:
    """The robots.txt of the URL's site as it was last read. None if it is unknown or ignored."""
    text = ledger.runs.fact(f"{origin_of(url)}/robots.txt") if profile.options.robots_txt == "obey" else None
    return None if text is None else _parse_robots(text)


def robots_refusal(profile: Profile, ledger: Ledger, url: str) -> str | None:
    robots = stored_robots(profile, ledger, url)
    line = robots and robots.disallowing_line(url)
    return f"disallowed by {line}" if line else None


def obstacle_on_last_path(profile: Profile, ledger: Ledger, record: UrlRecord, run: int) -> str | None:
    """For a URL that the run did not reach: what stops the path by which an earlier run did."""
    passed = {record.id}
    while (parent := ledger.urls.get(record.parent)) and parent.id not in passed:
        if parent.run >= run:
            why = _why_closed(profile, ledger, parent)
            return why and f"it lies behind {parent.url}, {why}"
        passed.add((record := parent).id)
    return None


def find_obstacle(profile: Profile, ledger: Ledger, url: str) -> str | None:
    """What kept the last crawl from the URL, if the ledger shows it. It may read every stored page."""
    record, run = ledger.urls.find(url), ledger.runs.last_complete()
    if not run or url in profile.admission.starts:
        return None
    if record and record.run >= run:
        is_left_over = not (record.outcome or record.skip) and _stopped_at_max_pages(profile, ledger)
        return f"the crawl stops before it, at {profile.file.line('max_pages')}" if is_left_over else None
    on_last_path = record and obstacle_on_last_path(profile, ledger, record, run)
    return on_last_path or _obstacle_at_links(profile, ledger, url, run)


def possible_obstacles(profile: Profile, ledger: Ledger, url: str) -> Iterator[str]:
    """For a URL to which no fetched page links. The links of other pages are unknown, so these are only likely."""
    run = ledger.runs.last_complete()
    for folder in _folders_of(url):
        record = ledger.urls.find(folder)
        if record and record.run >= run and (why := _why_not_fetched(profile, ledger, record)):
            yield f"it may lie behind {folder}, {why}"
            return
    if _stopped_at_max_pages(profile, ledger):
        yield f"the crawl may stop before it, at {profile.file.line('max_pages')}"
    kinds = (Kind.FILTERED, Kind.TOO_DEEP, Kind.TRAP, Outcome.DISALLOWED)
    for tally in [tally for tally in ledger.findings.tallies(run) if tally.kind in kinds][:3]:
        record = ledger.urls.find(tally.example)
        if record and (why := _why_not_fetched(profile, ledger, record)):
            yield f"it may lie behind a page such as {tally.example}, {why}"


def _folders_of(url: str) -> Iterator[str]:
    """The nearest first, each as it may be linked."""
    origin = origin_of(url)
    path = url[len(origin) :].partition("?")[0]
    while path:
        yield from {
            origin + path + ending: None for ending in ("", "/", "/index.html") if origin + path + ending != url
        }
        path = path.rpartition("/")[0]


def _stopped_at_max_pages(profile: Profile, ledger: Ledger) -> bool:
    limit = profile.options.max_pages
    return bool(limit and ledger.findings.count_fetched_pages(ledger.runs.last_complete()) >= limit)


def _obstacle_at_links(profile: Profile, ledger: Ledger, url: str, run: int) -> str | None:
    identify, obstacle = profile.admission.identify, None
    for source, _, stored in ledger.responses.of_run(run):
        if not (profile.admission.case_insensitive or url.encode() in stored.extract):
            continue
        page = decode_extract(stored.extract)
        if url in map(identify, page.links) and (record := ledger.urls.find(source)):
            if not (why := _why_links_stop(profile, record, stored)):
                return None  # the next crawl follows this link
            obstacle = f"it lies behind {source}, {why}"
        elif url in map(identify, page.unfollowed or ()):
            obstacle = obstacle or f"the link to it on {source} is marked nofollow, or as a button"
    return obstacle


def _why_closed(profile: Profile, ledger: Ledger, record: UrlRecord) -> str | None:
    if why := _why_not_fetched(profile, ledger, record):
        return why
    stored = ledger.responses.get(record.id)
    return stored and _why_links_stop(profile, record, stored)


def _why_not_fetched(profile: Profile, ledger: Ledger, record: UrlRecord) -> str | None:
    if reason := refusal(profile, record.path):
        return f"which is {reason}" if reason.kind is Kind.FILTERED else f"which is skipped ({reason})"
    disallowed = robots_refusal(profile, ledger, record.url)
    return disallowed and f"which is {disallowed}"


def _why_links_stop(profile: Profile, record: UrlRecord, stored: Stored) -> str | None:
    page = decode_extract(stored.extract)
    verdict = judge(profile, record.url, record.role, stored.head, page, named=bool(record.named))
    return verdict.why_not_followed and f"whose links are not followed: {verdict.why_not_followed}"
