"""Whether a fetched page is indexed, and whether its links are followed."""

from collections.abc import Iterator
from typing import NamedTuple

from searchbot.extract.result import Extracted
from searchbot.ledger.responses import Head
from searchbot.profile.loader import Profile
from searchbot.rules.pages.categories import FIELD_TAG
from searchbot.rules.pages.field_rules import FieldRule
from searchbot.rules.pages.link_pages import LinkedText, is_folder_listing, is_link_page
from searchbot.rules.pages.overrides import Entry
from searchbot.rules.pages.page_robots import RobotsDirectives, page_wishes
from searchbot.rules.reasons import Kind, Reason
from searchbot.rules.urls.roles import Role


class Verdict(NamedTuple):
    """What the rules and the page's robots directives make of a page."""

    dropped: Reason | None  # why it gives no document
    closed: str | None  # the user's rule that forbids following its links
    nofollow: bool  # the page's robots directives forbid it

    @property
    def why_not_followed(self) -> str | None:
        return self.closed or ("the page says nofollow" if self.nofollow else None)

    def drops_as(self, kind: Kind) -> bool:
        return self.dropped is not None and self.dropped.kind is kind


def judge(profile: Profile, url: str, role: str, head: Head, page: Extracted, *, named: bool) -> Verdict:
    if page.is_listing:
        listing = role if role not in (Role.PAGE, Role.SINGLE) else Role.SITEMAP
        return Verdict(Reason(Kind.LISTING, listing), None, False)
    wishes = page_wishes(page.meta, head.robots)
    if any(wishes) and profile.admission.line_that_ignores_meta_robots(url):
        wishes = RobotsDirectives(noindex=False, nofollow=False)
    matching = [] if named else list(matching_rules(profile, url, page))
    dropped = next((Reason(Kind.EXCLUDED, f"matches {rule.line}") for rule in matching if rule.drop != "links"), None)
    closed = next((f"matches {rule.line}" for rule in matching if rule.drop != "page"), None)
    override = profile.overrides.of(url)
    if override.get("hide"):
        dropped = hiding_reason(override.settings["hide"].entry)
    title = override.get("title")
    if not (dropped or named or title) and page.untitled and profile.options.skip_untitled:
        dropped = Reason(Kind.UNTITLED, str(profile.file.line("skip_untitled")))
    if not dropped and wishes.noindex:
        dropped = Reason(Kind.NOINDEX, "the page asks not to be indexed")
    dropped = dropped or _unfit(profile, url, head, page, title)
    if not (dropped or title):
        dropped = _only_links(url, page, named=named)
    return Verdict(dropped, "a single page" if role == Role.SINGLE else closed, wishes.nofollow)


def hiding_reason(entry: Entry) -> Reason:
    """Single URLs share one reason, or a thousand of them would make a summary of a thousand lines."""
    is_named = isinstance(entry.subject, str)
    return Reason(Kind.HIDDEN, f"named in {entry.line.file}" if is_named else f"matches {entry.line}")


def _unfit(profile: Profile, url: str, head: Head, page: Extracted, given_title: str | None) -> Reason | None:
    if refusal := profile.admission.files.refusal_by_content(url, page.media_type):
        return Reason(Kind.FILE_TYPE, refusal)
    if head.size > profile.options.max_bytes:
        return Reason(Kind.TOO_LARGE, str(profile.file.line("max_bytes")))
    empty = None if page.title or page.content else Reason(Kind.NO_TEXT, "the page has neither title nor text")
    reason = Reason.parse(page.not_indexable) if page.not_indexable else empty
    return None if given_title and reason and reason.kind is Kind.NO_TEXT else reason


def _only_links(url: str, page: Extracted, *, named: bool) -> Reason | None:
    if page.media_type != "text/html" or not url.startswith("http"):
        return None
    text = LinkedText(page.full_title or page.title, page.content, page.headings, page.links, page.link_texts)
    if is_folder_listing(url, text):
        return Reason(Kind.LINK_PAGE, "a web server's listing of a folder")
    if not named and is_link_page(url, text):
        return Reason(Kind.LINK_PAGE, "a tag, archive, pager or filter page; name it in start_urls to index it")
    return None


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
