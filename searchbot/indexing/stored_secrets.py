"""Before a run: take the secrets of URLs out of what was stored while they were not known as secrets."""

from dataclasses import replace
from functools import partial

from searchbot.backends.contract import Backend
from searchbot.extract.masking import masked_body
from searchbot.extract.result import UnreadableError
from searchbot.indexing.delivery import as_changes
from searchbot.indexing.reconcile import reconcile
from searchbot.ledger import Ledger
from searchbot.ledger.masking import Masking, erase_old_rows
from searchbot.ledger.urls import NO_PARENT
from searchbot.profile.loader import Profile
from searchbot.rules.urls.url_secrets import UrlSecrets
from searchbot.terminal import tell

_MASKED = "URLs whose secrets are masked"
_NEEDS_ERASING = "secrets remain in the files"


def mask_stored_secrets(ledger: Ledger, backend: Backend, profile: Profile) -> None:
    """Reads the whole ledger, once for each new URL with a secret."""
    urls = sorted({secret.url for secret in profile.secrets.all})
    if not urls or urls == ledger.runs.fact(_MASKED):
        return
    secrets = _with_earlier_values(ledger, profile)
    if Masking(ledger.database, ledger.pages, secrets.mask, partial(_masked_body, secrets)).run():
        ledger.runs.set_fact(_NEEDS_ERASING, True)
        ledger.commit()
    if ledger.runs.fact(_NEEDS_ERASING):
        tell("Taking the secrets of URLs out of the ledger and the index.")
        for index in backend.index_stats():  # which would keep a deleted document in its files
            backend.rebuild(index, as_changes(ledger.outbox.entries_of(index)))
            ledger.outbox.note_rebuilt(index)
        reconcile(ledger, backend, profile.admission)
        erase_old_rows(ledger.database)
        ledger.runs.set_fact(_NEEDS_ERASING, False)
    ledger.runs.set_fact(_MASKED, urls)


def _with_earlier_values(ledger: Ledger, profile: Profile) -> UrlSecrets:
    """A secret may have been changed since, and the ledger's start URLs tell what it was."""
    starts = ledger.database.stream("SELECT url FROM urls WHERE coalesce(parent, ?1) = ?1", NO_PARENT)
    earlier = [
        replace(secret, value=value)
        for (url,) in starts
        for secret in profile.secrets.all
        if url not in profile.admission.starts and (value := secret.value_in(url))
    ]
    return UrlSecrets([*profile.secrets.all, *earlier])


def _masked_body(secrets: UrlSecrets, body: bytes) -> bytes:
    try:
        return masked_body(body, secrets)
    except UnreadableError:
        return body
