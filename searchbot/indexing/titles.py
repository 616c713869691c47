"""Takes a site's name out of the titles where no single page showed which part it is."""

from itertools import groupby
from operator import itemgetter

from searchbot.ledger import Ledger
from searchbot.rules.pages.overrides import Overrides
from searchbot.rules.pages.site_names import SiteName, find_site_name

_FACT = "site names"


class Titles:
    """Learns each site's name from all its titles, and shortens titles by it."""

    def __init__(self, ledger: Ledger, overrides: Overrides) -> None:
        self._ledger = ledger
        self._overrides = overrides
        self._names = {site: SiteName(*name) for site, name in (ledger.runs.fact(_FACT) or {}).items()}

    def shorten(self, site: str, title: str) -> str:
        """Removes the site's name, as the last complete run found it."""
        return self._names[site].strip(title) if site in self._names else title

    def learn(self) -> None:
        """Finds the names anew once all pages are read, and corrects the titles that this changes."""
        pages = self._ledger.pages
        found = {
            site: find_site_name(title for _, title in rows)
            for site, rows in groupby(pages.full_titles(), itemgetter(0))
        }
        names = {site: name for site, name in found.items() if any(name)}
        for url_id, site, title in pages.titles({site for site in found if names.get(site) != self._names.get(site)}):
            new, old = found[site].strip(title), self.shorten(site, title)
            if new != old and not self._is_overridden(url_id):
                pages.retitle(url_id, old, new)
        self._names = names
        self._ledger.runs.set_fact(_FACT, names)

    def _is_overridden(self, url_id: int) -> bool:
        page = self._ledger.pages.get(url_id) if self._overrides.entries else None
        return page is not None and "title" in self._overrides.of(page.url).settings
