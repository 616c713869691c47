"""What the user asked of a run."""

from enum import Enum, auto
from typing import NamedTuple


class Mode(Enum):
    """The command."""

    CRAWL = auto()
    APPLY = auto()
    DRY_RUN = auto()


class RunOptions(NamedTuple):
    """The command and its options. Other code asks these properties what a mode does."""

    mode: Mode
    allows_deletions: bool = False
    only_due: bool = False
    urls: tuple[str, ...] = ()  # to fetch, and no others
    users_pipelines: tuple[str, ...] = ()
    has_feeds: bool = False

    @property
    def crawls(self) -> bool:
        """Otherwise the stored pages stand in for the site."""
        return self.mode is Mode.CRAWL

    @property
    def is_dry_run(self) -> bool:
        """It commits nothing, sends nothing and runs none of the user's code."""
        return self.mode is Mode.DRY_RUN

    @property
    def fetches(self) -> bool:
        """An apply asks the site for held pages before it lets them go."""
        return self.crawls or (self.allows_deletions and not self.is_dry_run)

    @property
    def kind(self) -> str:
        return "crawl" if self.crawls else "apply"
