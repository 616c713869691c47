"""Whether a URL belongs in the crawl, as far as the URL and the way to it can tell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from searchbot.rules.pages.field_rules import FieldRule
from searchbot.rules.pages.file_types import FileRules
from searchbot.rules.patterns.pattern import Line, Pattern
from searchbot.rules.reasons import Kind, Reason
from searchbot.rules.urls.addresses import is_file, path_of, site_of, with_lower_case_path
from searchbot.rules.urls.endless_series import MAX_SUSPICION
from searchbot.rules.urls.logout import changes_state, is_logout, is_plain_action
from searchbot.rules.urls.roles import Role, Start
from searchbot.rules.urls.scope import Scope
from searchbot.rules.urls.traps import MAX_REDIRECTS, find_trap
from searchbot.rules.urls.url_conditions import FilePatterns, UrlConditions
from searchbot.rules.urls.url_filter import UrlFilter


class DepthLimit(NamedTuple):
    """max_depth, with the line that sets it."""

    links: int
    line: Line


class Directories(NamedTuple):
    """For stay_below_start: the directories of each site's start URLs."""

    by_site: dict[str, tuple[str, ...]]
    line: Line


@dataclass(frozen=True)
class Admission:
    """All rules that decide, before a URL is fetched, whether it is crawled."""

    starts: Mapping[str, Start]
    scope: Scope
    url_filter: UrlFilter
    conditions: UrlConditions
    field_rules: Sequence[FieldRule]
    file_patterns: FilePatterns
    files: FileRules
    depth_limit: DepthLimit | None
    start_directories: Directories | None  # to stay below
    case_insensitive: bool
    logs_in: bool
    ignore_meta_robots: Sequence[Pattern] = ()

    @property
    def start_urls(self) -> list[str]:
        """The web addresses that the user named."""
        return [url for url in self.starts if url.startswith("http")]

    def identify(self, url: str) -> str:
        return with_lower_case_path(url) if self.case_insensitive else url

    def line_that_ignores_meta_robots(self, url: str) -> Line | None:
        return next((pattern.line for pattern in self.ignore_meta_robots if pattern.search_url(url)), None)

    def skip(
        self, url: str, depth: int, redirects: int = 0, role: str = Role.PAGE, suspicion: int = 0
    ) -> Reason | None:
        """Why a URL that the user did not name is left out, if it is."""
        if role == Role.ROW:
            return self._by_users_rules(url)
        if url not in self.scope and not (role == Role.SINGLE and self.scope.has_single_pages(url)):
            where = "the folders of start_urls" if is_file(url) else "a site of start_urls or hosts"
            return Reason(Kind.OTHER_SITE, f"not {'in ' * is_file(url)}{where} in profile.yml")
        if not is_file(url) and (trap := _find_trap(url, redirects, role, suspicion)):
            return Reason(Kind.TRAP, trap)
        if role == Role.SITEMAP:
            return None
        if skip := self._by_place(url) or (None if role == Role.FOLDER else self._by_users_rules(url)):
            return skip
        if role != Role.FOLDER and (refusal := self.files.refusal_by_url(url)):
            return Reason(Kind.FILE_TYPE, refusal)
        if self.depth_limit and depth > self.depth_limit.links:
            return Reason(Kind.TOO_DEEP, str(self.depth_limit.line))
        return None

    def _by_place(self, url: str) -> Reason | None:
        if is_file(url):
            rejection = self.file_patterns.rejection(url, self.scope.root_of(url))
            return Reason(Kind.FILTERED, rejection) if rejection else None
        if self.logs_in and is_logout(url):
            return Reason(Kind.LOGOUT, "it would end the login; name it in single_pages if it is a page")
        if is_plain_action(url) or (self.logs_in and changes_state(url)):
            return Reason(Kind.ACTION, "it would change something on the site; name it in single_pages if it is a page")
        if self.identify(url) != url:
            return Reason(Kind.DUPLICATE, "the same path in other letter case")
        directories = self.start_directories and self.start_directories.by_site.get(site_of(url))
        if self.start_directories and directories and not f"{path_of(url)}/".startswith(directories):
            return Reason(Kind.FILTERED, f"not below a start URL, as {self.start_directories.line} asks")
        return None

    def _by_users_rules(self, url: str) -> Reason | None:
        if rejection := self.url_filter.rejection(url) or self.conditions.rejection(url):
            return Reason(Kind.FILTERED, rejection)
        for rule in self.field_rules:
            if rule.field == "url" and rule.drop == "both" and rule.matches_url(url):
                return Reason(Kind.FILTERED, f"matches {rule.line}")
        return None


def _find_trap(url: str, redirects: int, role: str, suspicion: int) -> str | None:
    if redirects > MAX_REDIRECTS:
        return (
            f"more than {MAX_REDIRECTS} {'sitemaps within sitemaps' if role == Role.SITEMAP else 'redirects in a row'}"
        )
    if suspicion >= MAX_SUSPICION:
        return "an endless calendar or pager"
    return find_trap(url)
