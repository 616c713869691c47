"""A first guess at a site's template, so that a first crawl need not build and index most documents twice."""

from collections.abc import Iterable

from msgspec.structs import replace

from searchbot.indexing.documents import description_tags, stored_extract
from searchbot.indexing.templates.learning import Sample, learn_template
from searchbot.indexing.templates.template import NO_TEMPLATE, Template, Templates
from searchbot.ledger import Ledger
from searchbot.ledger.urls import Due, UrlRecord
from searchbot.profile.loader import Profile
from searchbot.rules.urls.roles import Role

FIRST_PAGES = 100

_MAX_SITES = 1000  # bounds the memory


class ProvisionalTemplates:
    """Learns from the first pages of each site, until a run has been complete. The end of the run corrects it."""

    def __init__(self, ledger: Ledger, profile: Profile) -> None:
        self._ledger = ledger
        self._profile = profile
        self._templates = Templates(ledger, profile.readers)
        self._is_first_run = not ledger.runs.last_complete()
        self._first_pages: dict[str, list[tuple[str, int]] | None] = {}  # None once they have been used

    def note(self, record: UrlRecord) -> None:
        """Counts a page that gives a document."""
        if not self._is_first_run or record.role == Role.ROW or record.due == Due.REPLAY:
            return
        name = self._templates.name_for(record.site, record.url)
        if len(self._first_pages) < _MAX_SITES:
            self._first_pages.setdefault(name, [])
        if (pages := self._first_pages.get(name)) is None:
            return
        pages.append((record.url, record.id))
        if len(pages) == FIRST_PAGES:
            self._first_pages[name] = None
            if self._templates.of(name) is NO_TEMPLATE:
                template = learn_from(self._ledger, self._profile, pages)
                if template != NO_TEMPLATE:
                    self._templates.replace(name, replace(template, is_provisional=True))


def learn_from(
    ledger: Ledger, profile: Profile, pages: Iterable[tuple[str, int]], more_titles: Iterable[str] = ()
) -> Template:
    """From the stored extracts of these URLs and ids."""
    tags = description_tags(profile)
    samples = (Sample.of(url, page, tags) for url, url_id in pages if (page := stored_extract(ledger, url_id)))
    return learn_template(samples, more_titles)
