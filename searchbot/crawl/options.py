"""What the user asked of a run."""

from enum import StrEnum
from typing import NamedTuple


class Mode(StrEnum):
    CRAWL = "crawl"
    APPLY = "apply"
    DRY_RUN = "dry run"


class RunOptions(NamedTuple):
    mode: Mode
    allows_deletions: bool = False
    only_due: bool = False
    urls: tuple[str, ...] = ()  # to refresh, and no others
    users_pipelines: tuple[str, ...] = ()
    has_feeds: bool = False

    @property
    def fetches(self) -> bool:
        """An apply asks the site for held pages before it lets them go."""
        return self.mode is Mode.CRAWL or (self.mode is Mode.APPLY and self.allows_deletions)

    @property
    def kind(self) -> str:
        return "crawl" if self.mode is Mode.CRAWL else "apply"
