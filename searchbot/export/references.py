"""The formats links and emails: what each page refers to."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from searchbot.export.source import ExportedDocument, Source
from searchbot.export.tab_separated import line
from searchbot.extract.result import MAILTO, Extracted

# Not \w, because Chinese and Japanese text has no space around an address.
_LETTER = r"a-z0-9À-ÖØ-öø-\u052f"
_EMAIL = re.compile(
    rf"""(?<![{_LETTER}_.%+-]) [{_LETTER}_] [{_LETTER}_.%+'-]{{0,63}} @ (?:[{_LETTER}-]{{1,63}}\.){{1,8}}
    (?!\d|(?:png|jpe?g|gif|svg|webp)\b)  # package@1.2.10, logo@2x.png
    [{_LETTER}]{{2,24}} (?!\.?[{_LETTER}]|:[\w/~])  # git@abc.com:repository""",
    re.IGNORECASE | re.VERBOSE,
)
_RECIPIENTS = re.compile(r"(?:^mailto:|[?&](?:to|cc|bcc)=)([^?&]*)", re.IGNORECASE)


class References:
    """Lists the links and email addresses of each exported page."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.outdated = 0  # pages whose extracts lack mailto: and nofollow links

    def link_lines(self) -> Iterator[str]:
        for document, extract, unfollowed in self._pages():
            targets = [*extract.links, *(link for link in unfollowed if not link.startswith(MAILTO))]
            yield _lines(document, targets)

    def email_lines(self) -> Iterator[str]:
        for document, extract, unfollowed in self._pages():
            written = emails_in(document.prose)
            mail_links = (link for link in unfollowed if link.startswith(MAILTO))
            linked = emails_in(" ".join(unquote(part) for link in mail_links for part in _RECIPIENTS.findall(link)))
            # What a user's pipeline took out of the text must not come back by its link.
            removed = set(emails_in(extract.content)).difference(written) if linked else set()
            yield _lines(document, (address for address in [*linked, *written] if address not in removed))

    def _pages(self) -> Iterator[tuple[ExportedDocument, Extracted, list[str]]]:
        for document in self._source:
            extract = self._source.extract_of(document)
            self.outdated += extract.unfollowed is None
            yield document, extract, extract.unfollowed or []


def emails_in(text: str) -> list[str]:
    candidates = (word for word in text.split() if "@" in word and "://" not in word) if "@" in text else ()
    return [address.lower() for word in candidates for address in _EMAIL.findall(word)]


def _lines(document: ExportedDocument, targets: Iterable[str]) -> str:
    url = document.url
    return "".join(line(url, target) for target in dict.fromkeys(targets))
