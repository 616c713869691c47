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
        """False for `apply` and its dry run, which read the stored pages instead."""
        return self.mode is Mode.CRAWL

    @property
    def is_dry_run(self) -> bool:
        """It commits nothing, sends nothing and runs none of the user's code."""
        return self.mode is Mode.DRY_RUN

    @property
    def fetches(self) -> bool:
        """Whether it may send requests. `apply --allow-deletions` fetches held pages again before it deletes them."""
        return self.crawls or (self.allows_deletions and not self.is_dry_run)

    @property
    def kind(self) -> str:
        """The run's name in the ledger and in reports."""
        return "crawl" if self.crawls else "apply"
