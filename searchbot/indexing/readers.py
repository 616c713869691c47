"""Before a run: gives every stored page the readers that today's rules name.

This does not wait for the run to reach a page, so it also binds pages that are held, failing or no longer linked.
"""

from collections.abc import Iterator

from searchbot.errors import ProfileError
from searchbot.indexing.documents import stored_extract
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import digest_values, readers_mark, readers_mark_in
from searchbot.ledger.link_texts import gather_link_texts
from searchbot.ledger.pages import PageRow
from searchbot.profile.files import READERS_FILE
from searchbot.profile.loader import Profile
from searchbot.rules.pages.readers import EVERYONE, Groups, ReaderRules
from searchbot.rules.urls.roles import Role
from searchbot.terminal import counted, tell

APPLIED_READERS = "rules that gave the pages their readers"


def update_readers(ledger: Ledger, profile: Profile, *, is_dry_run: bool) -> None:
    rules = profile.readers
    lines = [rule.pattern.line.text for rule in rules.by_url]
    digest = digest_values(lines, rules.columns, profile.options.case_insensitive_paths) if rules.has_rules else None
    if digest == ledger.runs.fact(APPLIED_READERS):
        return
    opened = restricted = 0
    for page, groups in outdated_readers(ledger, rules):
        if not rules.has_rules and (profile.has_login or profile.location.file(READERS_FILE)):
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


def outdated_readers(ledger: Ledger, rules: ReaderRules) -> Iterator[tuple[PageRow, Groups]]:
    for page, _, groups in readers_by_rules(ledger, rules):
        # A page that was taken over from the index may be a row, so only a crawl can tell that it is open.
        if readers_mark(groups) != readers_mark_in(page.fingerprint) and (groups or ledger.responses.get(page.url_id)):
            yield page, groups


def readers_by_rules(ledger: Ledger, rules: ReaderRules) -> Iterator[tuple[PageRow, str, Groups]]:
    """Each page with its role and its groups."""
    for page, role in ledger.pages.with_roles():
        row = stored_extract(ledger, page.url_id) if role == Role.ROW and rules.columns_line else None
        yield page, role, rules.of(page.url, row.meta if row else None)[0]
