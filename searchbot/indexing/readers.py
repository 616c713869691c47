"""Before a run: gives every stored page the readers that today's rules name.

This does not wait for the run to reach a page, so it also binds pages that are held, failing or no longer linked.
"""

from collections.abc import Iterator

from searchbot.errors import ProfileError
from searchbot.extract.result import Extracted
from searchbot.indexing.documents import stored_extract
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import digest_values, readers_mark, readers_mark_in
from searchbot.ledger.link_texts import gather_link_texts
from searchbot.ledger.pages import PageRow
from searchbot.ledger.urls import UrlRecord
from searchbot.profile.files import READERS_FILE
from searchbot.profile.loader import Profile, read_readers
from searchbot.profile.snapshot import Snapshot
from searchbot.rules.pages.readers import EVERYONE, OWNER_ONLY, Groups, ReaderRules
from searchbot.rules.urls.roles import Role
from searchbot.terminal import counted, tell

APPLIED_READERS = "rules that gave the pages their readers"


def update_readers(ledger: Ledger, profile: Profile, *, is_dry_run: bool) -> None:
    rules = profile.readers
    meaning = _lines(rules), rules.columns, profile.options.case_insensitive_paths
    digest = digest_values(*meaning) if rules.has_rules else None
    if digest == ledger.runs.fact(APPLIED_READERS):
        return
    opened = restricted = 0
    for page, groups in outdated_readers(ledger, rules):
        if not opened + restricted:
            _refuse_earlier_rules(profile)
        if not (groups or rules.by_url or (rules.columns_line and _is_for(page, OWNER_ONLY))):
            raise ProfileError(
                f"{profile.location.folder / READERS_FILE}: the file is missing or has no rule, which would open "
                f"restricted pages such as {page.url}. Put it back. To open all pages, write .->{EVERYONE} in it."
            )
        ledger.pages.set_readers(page, groups)
        opened, restricted = opened + (not groups), restricted + bool(groups)
        if (opened + restricted) % 1000 == 0:
            ledger.outbox.follow_pages()
    ledger.runs.set_fact(APPLIED_READERS, digest)
    if opened or restricted:
        ledger.outbox.follow_pages()
        gather_link_texts(ledger.database)
        changes = [(restricted, "restricted to other groups than before"), (opened, f"opened to {EVERYONE}")]
        told = ", ".join(f"{counted(pages, 'page')} {change}" for pages, change in changes if pages)
        tell(f"Readers{' would change' if is_dry_run else ''}: {told}.")


def _refuse_earlier_rules(profile: Profile) -> None:
    """`watch` may fall back on an earlier version of the profile, which must not undo what `apply` has restricted."""
    with Snapshot().in_use():  # an empty one, so that the disk is read
        if _lines(read_readers(profile)) != _lines(profile.readers):
            raise ProfileError(
                f"{profile.location.folder / READERS_FILE} has changed, and its earlier rules may not give pages "
                "their readers. Correct the edited profile, and run again."
            )


def _lines(rules: ReaderRules) -> list[str]:
    return [rule.pattern.line.text for rule in rules.by_url]


def _is_for(page: PageRow, groups: Groups) -> bool:
    return readers_mark_in(page.fingerprint) == readers_mark(groups)


def is_row_with_other_readers(ledger: Ledger, rules: ReaderRules, record: UrlRecord, answer: Extracted) -> bool:
    if record.role != Role.ROW or not rules.columns_line or not (page := ledger.pages.get(record.id)):
        return False
    return not _is_for(page, rules.of(record.url, answer.meta)[0])


def outdated_readers(ledger: Ledger, rules: ReaderRules) -> Iterator[tuple[PageRow, Groups]]:
    for page, _, groups in readers_by_rules(ledger, rules):
        if _is_for(page, groups):
            continue
        if not rules.columns_line or _is_for(page, ()) or ledger.responses.get(page.url_id):
            yield page, groups
        # It was taken over from the index and may be a row, so only a crawl can tell who else may find it.
        elif groups and not _is_for(page, OWNER_ONLY):
            yield page, OWNER_ONLY


def readers_by_rules(ledger: Ledger, rules: ReaderRules) -> Iterator[tuple[PageRow, str, Groups]]:
    """Each page with its role and its groups."""
    for page, role in ledger.pages.with_roles():
        row = stored_extract(ledger, page.url_id) if role == Role.ROW and rules.columns_line else None
        yield page, role, rules.of(page.url, row.meta if row else None)[0]
