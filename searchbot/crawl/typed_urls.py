"""From an address that an owner types, for --url or explain, to the URL that the ledger knows the page by."""

from contextlib import closing
from pathlib import Path

from searchbot.crawl.links import LinkFinder, path_to_requested, refusal
from searchbot.errors import UsageError
from searchbot.ledger import Ledger
from searchbot.ledger.opening import open_ledger
from searchbot.profile.loader import Profile
from searchbot.rules.reasons import Kind, Reason
from searchbot.rules.urls.addresses import file_path, file_url, normalize
from searchbot.rules.urls.roles import DOCUMENT_ROLES
from searchbot.rules.urls.shown_url import rewrite_steps
from searchbot.terminal import tell


def read_requested_urls(profile: Profile, typed: list[str]) -> tuple[str, ...]:
    """The URLs of --url that the rules admit. Raises only if there is none, as a publishing hook names every page."""
    with closing(open_ledger(profile)) as ledger:
        LinkFinder(ledger, profile.admission).widen_scope_by_stored_lists()
        urls = dict.fromkeys(crawled_url(address, profile, ledger) for address in typed)
        refusals = {url: f"{url} is not fetched ({why})." for url in urls if (why := _refusal(profile, ledger, url))}
    if len(refusals) == len(urls):
        raise UsageError("\n".join(refusals.values()))
    for message in refusals.values():
        tell(message)
    return tuple(url for url in urls if url not in refusals)


def _refusal(profile: Profile, ledger: Ledger, url: str) -> Reason | str | None:
    path = path_to_requested(ledger, profile.admission, url, ledger.runs.last_full_run())
    if path.role not in DOCUMENT_ROLES:
        return f"it is a {path.role}, which only a crawl reads"
    return refusal(profile, path)


def crawled_url(typed: str, profile: Profile, ledger: Ledger) -> str:
    """`typed` may be a URL, a path on the first site, a file's path, or the link that a result shows."""
    admission, typed = profile.admission, profile.secrets.mask(typed)
    if ledger.urls.find(typed):
        return typed
    path = file_path(typed) if typed.startswith("file:") else Path(typed)
    if not typed.startswith("http") and (url := file_url(path, is_folder=typed.endswith("/"))) in admission.scope:
        return url
    base = admission.start_urls[0] if typed.startswith("/") and admission.start_urls else None
    if (address := normalize(typed, base)) is None:
        remedy = "Write it in full, as in https://www.abc.com/news/"
        raise UsageError(f"That is not a web address, or a file in the profile's folders. {remedy}")
    address = address if address in admission.starts else admission.identify(address)
    return address if ledger.urls.find(address) else _rewritten_to(address, profile, ledger) or address


def _rewritten_to(shown: str, profile: Profile, ledger: Ledger) -> str | None:
    has_links = any("link" in entry.settings for entry in profile.overrides.entries)
    changes_links = profile.rewrites or profile.secrets or has_links
    for fate in ledger.findings.fates(ledger.runs.last_complete(), Kind.INDEXED) if changes_links else ():
        public = profile.secrets.left_out_of(fate.url)
        links = [public, *(link for link, _ in rewrite_steps(profile.rewrites, public))]
        if shown in (*links, normalize(profile.overrides.of(fate.url).get("link", ""))):
            return fate.url
    return None
