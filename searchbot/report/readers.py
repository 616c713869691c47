"""Ways in which a restricted page could reach other readers."""

import shlex
from collections.abc import Iterator

from searchbot.indexing.documents import index_of
from searchbot.indexing.readers import outdated_readers, readers_by_rules
from searchbot.ledger import Ledger
from searchbot.profile.files import READERS_FILE, ROUTING_FILE
from searchbot.profile.loader import Profile, Setup
from searchbot.rules.pages.readers import EVERYONE, ReaderRules


def missing_readers_file(setup: Setup, rules: ReaderRules) -> str | None:
    if rules.by_url or not setup.has_login:
        return None
    return (
        f"{setup.name} is crawled with a login, and nothing says who may find its pages. Name their readers in "
        f"{setup.location.folder / READERS_FILE}. The line .->{EVERYONE} opens all of them."
    )


def unapplied_restriction(setup: Setup, rules: ReaderRules, ledger: Ledger) -> str | None:
    in_ledger = (page.url for page, groups in outdated_readers(ledger, rules) if groups)
    if not (url := next(in_ledger, None) or next((url for url, _ in ledger.outbox.exposed()), None)):
        return None
    return f"{url} does not have its readers yet. Run: searchbot apply {shlex.quote(setup.reference)}"


def warnings_about_readers(profile: Profile, ledger: Ledger) -> Iterator[str]:
    yield from filter(None, [missing_readers_file(profile, profile.readers)])
    if not profile.readers.restricts:
        return
    yield from filter(None, [unapplied_restriction(profile, profile.readers, ledger)])
    if copies := ledger.pages.open_copy_of_restricted():
        yield "{} is open to everyone, and has the same text as {}, which is restricted.".format(*copies)
    if profile.cluster:
        yield from _mixed_indices(profile, ledger)


def _mixed_indices(profile: Profile, ledger: Ledger) -> Iterator[str]:
    """Under today's rules, whether or not they have been applied."""
    examples: dict[str, dict[bool, str]] = {}
    for page, role, groups in readers_by_rules(ledger, profile.readers):
        examples.setdefault(index_of(profile, page.url, role)[0], {}).setdefault(bool(groups), page.url)
    for index, urls in sorted(examples.items()):
        if len(urls) > 1:
            yield (
                f"Restricted and open pages share the index {index}, such as {urls[True]} and {urls[False]}. Whoever "
                f"may read it in Kibana or over REST finds both. Give restricted pages their own in {ROUTING_FILE}."
            )
