"""Checks of the back end before a run: it answers, and the profile's name and index names are free to use.

Without the check of the name, two projects with a profile of the same name would delete each other's documents.
"""

import json
import shlex
from collections.abc import Iterator
from contextlib import closing

from searchbot.backends.contract import Backend, Sample
from searchbot.errors import BackendSetupError
from searchbot.indexing.documents import index_of
from searchbot.ledger.encoding import digest_values
from searchbot.ledger.opening import open_ledger
from searchbot.profile.loader import Profile
from searchbot.rules.urls.addresses import is_file, origin_of, site_of
from searchbot.rules.urls.roles import LISTS, Role

_HAS_SOURCES = "source:"  # missing from what 0.2.0 wrote, and from what another profile's rebuild copied
_MAX_SOURCES = 50  # of a long list of start URLs, since every document carries them


def check_backend(backend: Backend, profile: Profile) -> None:
    """Raises unless it answers, and the profile's name and every index name known in advance are free to use."""
    starts = {
        origin_of(url): (url, start.role) for url, start in profile.admission.starts.items() if start.role not in LISTS
    }
    defaults = (index_of(profile, url, Role.ROW if role is Role.DATABASE else role)[0] for url, role in starts.values())
    backend.check(sorted({*defaults, *(index for _, index in profile.routes)}))
    if profile.cluster and profile.readers.restricts:
        from searchbot.backends.elastic.mappings import all_mappings, require_filter_labels

        for file in all_mappings(profile.location.mappings):
            require_filter_labels(file)
    _claim_profile_name(backend, profile)


def _claim_profile_name(backend: Backend, profile: Profile) -> None:
    """Raises if the documents under this name belong to another project.

    A project is recognized by its sites, folders and databases, whose digests label each document that it writes.
    """
    sources = sorted({f"{_HAS_SOURCES}{digest_values(source)[:12]}" for source in _sources(profile)})[:_MAX_SOURCES]
    labels = [_HAS_SOURCES, *sources]
    backend.label_writes(labels)
    samples = backend.sample(labels)
    if not samples and profile.cluster:
        _refuse_renamed_ledger(profile)
    if not samples or any(_belongs_to(profile, sample) for sample in samples):
        return
    # The start URLs may have been edited.
    with closing(open_ledger(profile)) as ledger:
        if any(ledger.outbox.knows(sample.index, sample.id) for sample in samples):
            return
    raise BackendSetupError(
        f"{backend.location} already has a profile {profile.name} for another site, with pages such as "
        f"{samples[0].url}. A crawl would delete them. Rename the folder {profile.location.folder}, or, if those "
        f"documents are no longer wanted, run: searchbot drop {shlex.quote(profile.name)}"
    )


def _refuse_renamed_ledger(profile: Profile) -> None:
    """The stored documents and their ids hold the old name, so sending them would overwrite the old profile's."""
    with closing(open_ledger(profile)) as ledger:
        index = next(iter(ledger.outbox.count_by_index(delivered=False)), "")
        stored = next(ledger.outbox.entries_of(index), None)
    if stored and stored.source and (name := json.loads(stored.source).get("profile")) != profile.name:
        raise BackendSetupError(
            f"The ledger of {profile.name} was written for the profile {name}, and a ledger cannot be renamed. "
            f"Move {profile.location.state} away and crawl again. Then run: searchbot drop {shlex.quote(str(name))}"
        )


def _sources(profile: Profile) -> Iterator[str]:
    for url, start in profile.admission.starts.items():
        if start.role is not Role.DATABASE:
            yield url if is_file(url) else site_of(url)
    for database in profile.options.databases:
        yield database.url_template


def _belongs_to(profile: Profile, sample: Sample) -> bool:
    if sample.labels - {_HAS_SOURCES} or profile.may_link_to(sample.url):
        return True
    # Lists and databases may name any site, so a document without labels may well be this project's.
    return not sample.labels and any(
        start.role in (*LISTS, Role.DATABASE) for start in profile.admission.starts.values()
    )
