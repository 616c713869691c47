"""From what an owner types to the URL that the ledger knows a page by."""

from pathlib import Path

from searchbot.errors import UsageError
from searchbot.ledger import Ledger
from searchbot.profile.loader import Profile
from searchbot.rules.reasons import Kind
from searchbot.rules.urls.addresses import file_path, file_url, normalize
from searchbot.rules.urls.shown_url import rewrite_steps


def crawled_url(typed: str, profile: Profile, ledger: Ledger) -> str:
    """It may be a URL, a path on the first site, a file's path, or the link that a result shows."""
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
