"""What a URL is to a crawl."""

from enum import StrEnum
from typing import NamedTuple

from searchbot.rules.patterns.pattern import Line


class Role(StrEnum):
    """What a URL is fetched for, which decides how its body is read."""

    PAGE = "page"
    SINGLE = "single page"
    SITEMAP = "sitemap"  # or a feed
    LIST = "list of start URLs"
    SINGLE_LIST = "list of single pages"
    FOLDER = "folder"
    DATABASE = "database"
    ROW = "row"


DOCUMENT_ROLES = (Role.PAGE, Role.SINGLE)
LISTS = (Role.LIST, Role.SINGLE_LIST)


class Start(NamedTuple):
    """A URL that the user named, and that is exempt from every include and exclude rule."""

    role: Role
    line: Line
    prefix: str | None = None  # for a list's short entries

    @property
    def is_start_url(self) -> bool:
        """Written under that key of profile.yml, and not taken from a list."""
        return self.line.text == "start_urls"
