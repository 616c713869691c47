"""A site's template, and where the ledger keeps it."""

from functools import lru_cache

import msgspec

from searchbot.ledger import Ledger
from searchbot.ledger.templates import read_template, write_template
from searchbot.rules.pages.readers import ReaderRules
from searchbot.rules.pages.site_names import SiteName


class Template(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the pages of one site have in common that is not their content."""

    name: SiteName = SiteName()  # in titles
    titles: frozenset[str] = frozenset()  # that most pages share
    titles_are_ids: bool = False  # such as "dba:backup-dump"
    descriptions: frozenset[str] = frozenset()
    top: frozenset[str] = frozenset()  # lines before a page's own text
    bottom: frozenset[str] = frozenset()  # lines after it
    clutter: frozenset[str] = frozenset()  # the wording of lines that the model of main text takes from many pages
    headings: frozenset[str] = frozenset()  # that begin too many pages to name any of them
    heading_end: str = ""  # such as "[edit]"
    is_provisional: bool = False  # so it differs from the final one, and all pages are checked against that


NO_TEMPLATE = Template()
RESTRICTED_PAGES = " for restricted pages"  # follows the site in the name of their template

_decode = lru_cache(maxsize=256)(msgspec.json.Decoder(Template).decode)


class Templates:
    """The templates as the last full run learned them. Each is read when needed, as another worker may change it."""

    def __init__(self, ledger: Ledger, readers: ReaderRules) -> None:
        self._database = ledger.database
        self._readers = readers

    def name_for(self, site: str, url: str) -> str:
        """Restricted pages have a template of their own, so that they play no part in what open pages show."""
        return site + RESTRICTED_PAGES if self._readers.of(url)[0] else site

    def of_page(self, site: str, url: str) -> Template:
        return self.of(self.name_for(site, url))

    def of(self, site: str) -> Template:
        return _decode(stored) if (stored := read_template(self._database, site)) else NO_TEMPLATE

    def replace(self, site: str, template: Template) -> bool:
        """Returns whether that is a change."""
        if has_changed := template != self.of(site):
            write_template(self._database, site, None if template == NO_TEMPLATE else msgspec.json.encode(template))
        return has_changed
