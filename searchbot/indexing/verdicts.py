"""Whether a fetched page is indexed, and whether its links are followed."""

from collections.abc import Iterator
from typing import NamedTuple

from searchbot.extract.result import Extracted
from searchbot.ledger.responses import Head
from searchbot.profile.loader import Profile
from searchbot.rules.pages.categories import FIELD_TAG
from searchbot.rules.pages.field_rules import FieldRule
from searchbot.rules.pages.overrides import Entry
from searchbot.rules.pages.page_robots import page_wishes
from searchbot.rules.urls.roles import Role

NOINDEX = "noindex: the page asks not to be indexed"
LISTING = "listing"
HIDDEN = "hidden"
NO_TEXT = "no text"


class Verdict(NamedTuple):
    dropped: str | None  # why it gives no document
    closed: str | None  # the user's rule against its links
    nofollow: bool  # its own wish


def judge(profile: Profile, url: str, role: str, head: Head, page: Extracted, *, named: bool) -> Verdict:
    if page.is_listing:
        return Verdict(f"{LISTING}: {role if role not in (Role.PAGE, Role.SINGLE) else Role.SITEMAP}", None, False)
    wishes = page_wishes(page.meta, head.robots)
    matching = [] if named else list(matching_rules(profile, url, page))
    dropped = next((f"excluded: matches {rule.line}" for rule in matching if rule.drop != "links"), None)
    closed = next((f"matches {rule.line}" for rule in matching if rule.drop != "page"), None)
    override = profile.overrides.of(url)
    if override.get("hide"):
        dropped = hiding_reason(override.settings["hide"].entry)
    title = override.get("title")
    if not (dropped or named or title) and page.untitled and profile.options.skip_untitled:
        dropped = f"untitled: {profile.file.line('skip_untitled')}"
    dropped = dropped or (NOINDEX if wishes.noindex else None) or _unfit(profile, url, head, page, title)
    return Verdict(dropped, "a single page" if role == Role.SINGLE else closed, wishes.nofollow)


def hiding_reason(entry: Entry) -> str:
    """Single URLs share one reason, or a thousand of them would make a summary of a thousand lines."""
    return (
        f"{HIDDEN}: named in {entry.line.file}" if isinstance(entry.subject, str) else f"{HIDDEN}: matches {entry.line}"
    )


def _unfit(profile: Profile, url: str, head: Head, page: Extracted, given_title: str | None) -> str | None:
    if refusal := profile.admission.files.refusal_by_content(url, page.media_type):
        return f"file type: {refusal}"
    if head.size > profile.options.max_bytes:
        return f"too large: {profile.file.line('max_bytes')}"
    empty = None if page.title or page.content else f"{NO_TEXT}: the page has neither title nor text"
    reason = page.not_indexable or empty
    return None if given_title and reason and reason.startswith(NO_TEXT) else reason


def matching_rules(profile: Profile, url: str, page: Extracted) -> Iterator[FieldRule]:
    for rule in profile.admission.field_rules:
        match rule.field:
            case "url":
                matches = rule.matches_url(url)
            case "html":
                matches = profile.text_rules.source_rules.index(rule) in page.matched_source_rules
            case "text":
                matches = rule.matches(f"{page.title}\n{page.content}")
            case "mime-type":
                matches = rule.matches(page.media_type)
            case _:
                matches = rule.matches_meta({tag: page.meta[tag] for tag in page.meta if not tag.startswith(FIELD_TAG)})
        if matches:
            yield rule
