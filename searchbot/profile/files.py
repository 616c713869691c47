"""The files of a profile and the keys of profile.yml, each with what an edit to it affects."""

from enum import Enum, auto

OPTIONS_FILE = "profile.yml"
OVERRIDES_FILE = "overrides.yml"
FILTER_FILE = "regex-urlfilter.txt"
ROUTING_FILE = "index-name-mapping.txt"
META_FILE = "meta-tag-mapping.txt"
CATEGORY_FILE = "regex-url-to-category-mapping.txt"
READERS_FILE = "regex-url-to-readers-mapping.txt"
SYNONYMS_FILE = "synonyms.txt"
STOP_WORDS_FILE = "stopwords.txt"
PINS_FILE = "pinned-results.txt"


class Affects(Enum):
    """The most that an edit to a file can change, and so how much work it takes to apply it."""

    PAGES = auto()  # which pages there are, and their text
    LABELS = auto()  # only the index and the categories of pages
    SEARCHING = auto()  # only how searches are answered; documents stay as they are
    RESULTS = auto()  # only what searchbot shows; no index changes, and no run needs the file


FILES = {
    OPTIONS_FILE: Affects.PAGES,
    OVERRIDES_FILE: Affects.PAGES,
    FILTER_FILE: Affects.PAGES,
    READERS_FILE: Affects.PAGES,  # as readers decide which pages a site's template is learned from
    ROUTING_FILE: Affects.LABELS,
    META_FILE: Affects.LABELS,
    CATEGORY_FILE: Affects.LABELS,
    SYNONYMS_FILE: Affects.SEARCHING,
    STOP_WORDS_FILE: Affects.SEARCHING,
    PINS_FILE: Affects.RESULTS,
}
# The files with one rule a line that a run depends on.
LINE_FILES = tuple(name for name, kind in FILES.items() if name.endswith(".txt") and kind != Affects.RESULTS)

# These may differ between the machines of one crawl, as may browser.executable. They change no document.
LOCAL_KEYS = frozenset({"elasticsearch", "ledger", "log", "sinks", "proxy", "ca_file", "semantic"})
# These only say when a page is fetched again.
SCHEDULING_KEYS = frozenset({"schedule", "revisit"})
# After an edit to these, a stored response may no longer be what a crawl would get.
RENDERING_KEYS = frozenset({"render", "browser"})
# Any other key may change which pages there are, and their text.


def files_that_affect(*kinds: Affects) -> tuple[str, ...]:
    return tuple(name for name, kind in FILES.items() if kind in kinds)
