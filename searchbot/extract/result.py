"""What extraction gives. Light to import, since the crawl's own process never parses a page."""

import msgspec

from searchbot.document import Section

# Raise it whenever the same page and rules give another result, so that stored pages are extracted again.
EXTRACTOR_VERSION = 4

# Elasticsearch refuses to highlight a field of more than a million characters.
MAX_TEXT_LENGTH = 900_000

MAILTO = "mailto:"


class UnreadableError(Exception):
    """The file is corrupt, locked or too large. The message is the cause; its last good version stays indexed."""


class Extracted(msgspec.Struct, omit_defaults=True):
    """Everything that was read from one response: text, properties and links."""

    media_type: str = "text/html"  # what it really is
    not_indexable: str | None = None  # as "kind: why"
    title: str = ""
    headings: list[str] = []
    full_title: str = ""  # with the site's name, where that was taken out
    abstract: str = ""  # only if an entry of fields chose it
    opening: str | None = None  # the text that an abstract may use, if that is not the start of the content
    content: str = ""
    sections: list[Section] = []
    # A LineKind for each of the first and last lines. Empty if a keep rule chose them; None if no template applies.
    margins: str | None = None
    clutter: list[str] = []  # the wording of the first and last lines that only the model took out
    meta: dict[str, list[str]] = {}
    language: str | None = None
    declared_language: str | None = None  # that of its template, which the text need not have
    translation: tuple[str, str] | None = None  # what it shares with its translations, and its own hreflang
    published: str | None = None
    modified: str | None = None
    links: list[str] = []
    unfollowed: list[str] | None = None  # nofollow and mailto: links; None if extractor version 1 made it
    link_texts: dict[str, list[str]] = {}  # by the link's target
    emphases: list[str] = []
    is_listing: bool = False
    sitemaps: list[str] = []
    lastmods: dict[str, str] = {}
    canonical: str | None = None
    matched_regions: list[int] = []  # positions in the rules that it was made with
    unclosed_regions: list[int] = []
    matched_source_rules: list[int] = []
    filled_by: dict[str, int] = {}  # such as title, with the position of the entry of fields that filled it
    untitled: bool = False
    cut: bool = False
    unread: list[str] = []  # the other parts of a file that were not read, each with its cause
