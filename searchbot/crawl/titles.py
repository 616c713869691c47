"""Takes a site's name out of the titles where no single page showed which part it is."""

from itertools import groupby
from operator import itemgetter

from searchbot.ledger import Ledger
from searchbot.rules.site_names import SiteName, find_site_name

_FACT = "site names"


class Titles:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._names = {site: SiteName(*name) for site, name in (ledger.runs.fact(_FACT) or {}).items()}

    def shorten(self, site: str, title: str) -> str:
        """By what the last complete run found."""
        return self._names[site].strip(title) if site in self._names else title

    def learn(self) -> None:
        """Once all pages are in."""
        pages = self._ledger.pages
        found = {
            site: find_site_name(title for _, title in rows)
            for site, rows in groupby(pages.full_titles(), itemgetter(0))
        }
        names = {site: name for site, name in found.items() if any(name)}
        for site in (site for site in found if names.get(site) != self._names.get(site)):
            for url_id, title in pages.titles(site):
                if (new := found[site].strip(title)) != (old := self.shorten(site, title)):
                    pages.retitle(url_id, old, new)
        self._names = names
        self._ledger.runs.set_fact(_FACT, names)
