"""From the addresses given with --url to the URLs that a run may fetch."""

from contextlib import closing

from searchbot.crawl.links import LinkFinder, path_to_requested, refusal
from searchbot.crawl.typed_urls import crawled_url
from searchbot.errors import UsageError
from searchbot.ledger import Ledger
from searchbot.ledger.opening import open_ledger
from searchbot.profile.loader import Profile
from searchbot.rules.urls.roles import DOCUMENT_ROLES
from searchbot.terminal import tell


def read_requested_urls(profile: Profile, typed: list[str]) -> tuple[str, ...]:
    """A hook tells of every page that is published, so one that the rules keep out does not stop the others."""
    with closing(open_ledger(profile)) as ledger:
        LinkFinder(ledger, profile.admission).widen_scope_by_stored_lists()
        urls = dict.fromkeys(crawled_url(address, profile, ledger) for address in typed)
        refusals = {url: f"{url} is not fetched ({why})." for url in urls if (why := _refusal(profile, ledger, url))}
    if len(refusals) == len(urls):
        raise UsageError("\n".join(refusals.values()))
    for message in refusals.values():
        tell(message)
    return tuple(url for url in urls if url not in refusals)


def _refusal(profile: Profile, ledger: Ledger, url: str) -> object:
    path = path_to_requested(ledger, profile.admission, url, ledger.runs.last_full_run())
    if path.role not in DOCUMENT_ROLES:
        return f"it is a {path.role}, which only a crawl reads"
    return refusal(profile, path)
