"""Which index stands behind a name, and whether it is searchbot's."""

import logging
import re
import secrets
from dataclasses import dataclass
from typing import Any

import msgspec
from elasticsearch import ApiError, BadRequestError, NotFoundError

from searchbot.backends.elastic.cluster import Cluster, cause_of
from searchbot.backends.elastic.mappings import MappingFile
from searchbot.backends.elastic.word_settings import shared_characters, with_words
from searchbot.errors import BackendSetupError
from searchbot.search.vocabulary import PLAIN, Vocabulary

logger = logging.getLogger(__name__)

MARK = "searchbot"  # the key in `_meta`
_VALID_NAME = re.compile(r'[^-_+.\s\\/*?"<>|,#:][^\s\\/*?"<>|,#:]*')
_LONGEST_NAME_BYTES = 220  # the engine's 255, less searchbot's suffixes


class NameUnusableError(BackendSetupError):
    """The name is invalid, or it belongs to something that searchbot did not create."""


@dataclass(frozen=True)
class Version:
    """An index that searchbot created."""

    index: str
    name: str  # the routed name
    uuid: str
    fingerprint: str
    aliases: dict[str, dict[str, Any]]
    vocabularies: dict[str, Vocabulary]  # by profile; only those that are not plain
    stemmers: frozenset[str]  # the languages that it has an analyzer for. A project's own mappings may lack some.

    @property
    def is_serving(self) -> bool:
        return self.name in self.aliases


def profile_alias(profile: str) -> str:
    return f"searchbot-{profile.lower()}"


def version_pattern(name: str) -> str:
    # With hyphens, the name "logs" would match Elasticsearch's built-in data stream template, "logs-*-*".
    return f"{name}_searchbot_*"


def filling_alias(index: str) -> str:
    """Bulk requests go through aliases only, so an index has this one until it serves."""
    return f"{index}_filling"


def new_version_name(name: str) -> str:
    return version_pattern(name).replace("*", secrets.token_hex(4))


class Catalog:
    """Finds and creates the indices behind a profile's routed names."""

    def __init__(self, cluster: Cluster, profile: str, vocabulary: Vocabulary = PLAIN) -> None:
        self._cluster = cluster
        self._profile = profile
        self._characters = vocabulary.characters
        self.own_vocabulary = {} if vocabulary == PLAIN else {profile: vocabulary}
        self.profile_alias = profile_alias(profile)
        self.profile_filter: dict[str, Any] = {"term": {"profile": profile}}

    def has_own_words(self, version: Version) -> bool:
        return version.vocabularies.get(self._profile) == self.own_vocabulary.get(self._profile)

    def is_shared(self, version: Version) -> bool:
        return any(alias.startswith(profile_alias("")) and alias != self.profile_alias for alias in version.aliases)

    def vocabularies_after(self, version: Version) -> dict[str, Vocabulary]:
        """A successor keeps the words of the other profiles, so none of them needs to rebuild it again."""
        sharing = (name for name in version.vocabularies if profile_alias(name) in version.aliases)
        return {name: version.vocabularies[name] for name in sharing if name != self._profile} | self.own_vocabulary

    def warn_of_other_characters(self, version: Version) -> None:
        if shared_characters(self.vocabularies_after(version).values()) != self._characters:
            logger.warning(
                "%s is shared with a profile that has other join_characters or split_characters, and both apply to "
                "all its documents. Give the profiles the same characters, or route them to different indices.",
                version.name,
            )

    def own(self) -> dict[str, Version]:
        """The indices behind the profile's alias, by routed name."""
        versions = self._resolve(self.profile_alias)
        for version in versions:
            if version.aliases.get(self.profile_alias, {}).get("filter") != self.profile_filter:
                raise NameUnusableError(
                    f"The name {self.profile_alias} in {self._cluster.location} is taken by another profile or "
                    "index. Give the profile a name that differs in more than letter case."
                )
        return {version.name: version for version in versions if version.is_serving}

    def find(self, name: str) -> Version | None:
        """The index that serves a routed name; None if the name is free."""
        versions = self._resolve(name)
        if name == self.profile_alias or any(version.name != name for version in versions):
            raise self._taken(name)
        return versions[0] if versions else None

    def versions(self, name: str) -> list[Version]:
        """The index that serves a routed name, and those that rebuilds are filling or have left behind."""
        return [version for version in self._look_up(version_pattern(name)) if version and version.name == name]

    def leftovers(self, name: str) -> list[Version]:
        return [version for version in self.versions(name) if not version.is_serving]

    def ensure(self, name: str, mapping: MappingFile) -> None:
        """Make the routed name serve, and show it in the profile's alias."""
        shown = {"filter": self.profile_filter}
        if not (version := self.find(name)):
            try:
                # An alias has one write index at most, so of two simultaneous creations the second fails whole.
                aliases: dict[str, Any] = {name: {"is_write_index": True}, self.profile_alias: shown}
                self.create(new_version_name(name), name, mapping, aliases, self.own_vocabulary)
                return
            except (ApiError, BackendSetupError):
                if not (version := self.find(name)):
                    raise
        action = {"add": {"index": version.index, "alias": self.profile_alias, **shown}}
        self._cluster.call(lambda client: client.indices.update_aliases(actions=[action]))

    def create(
        self, index: str, name: str, mapping: MappingFile, aliases: dict[str, Any], vocabularies: dict[str, Vocabulary]
    ) -> None:
        words = msgspec.json.encode(vocabularies).decode()
        mark = {"name": name, "fingerprint": mapping.fingerprint, "vocabularies": words}
        meta = {**mapping.mappings.get("_meta", {}), MARK: mark}
        settings = with_words(mapping.settings, vocabularies.values())

        def request(mappings: dict[str, Any]) -> None:
            body = {"settings": settings, "mappings": {**mappings, "_meta": meta}, "aliases": aliases}
            self._cluster.call(lambda client: client.indices.create(index=index, body=body))

        try:
            mapping.submit(request)
        except BadRequestError as error:
            if is_about_mappings(error):
                raise mapping.refused(cause_of(error)) from None
            if error.message != "resource_already_exists_exception":  # an attempt whose reply was lost succeeded
                raise

    def _resolve(self, name: str) -> list[Version]:
        require_valid(name)
        found = self._look_up(name)
        if None in found:
            raise self._taken(name)
        return [version for version in found if version]

    def _look_up(self, expression: str) -> list[Version | None]:
        """None stands for an index of someone else's."""
        try:
            indices = self._cluster.call(lambda client: client.indices.get(index=expression)).body
        except NotFoundError as error:
            if error.message == "index_not_found_exception":
                return []
            raise self._cluster.not_a_cluster() from None
        if not isinstance(indices, dict) or not all(
            isinstance(details, dict) and "settings" in details for details in indices.values()
        ):
            raise self._cluster.not_a_cluster()
        return [_as_version(index, details) for index, details in indices.items()]

    def _taken(self, name: str) -> NameUnusableError:
        remedy = "Rename the profile" if name.startswith("searchbot-") else "Route to another name"
        return NameUnusableError(
            f"The name {name} in {self._cluster.location} is taken by an index or alias that searchbot did not "
            f"create for it, and searchbot leaves that alone. {remedy}, or remove it yourself."
        )


def require_valid(name: str) -> None:
    if not (
        _VALID_NAME.fullmatch(name)
        and name.isprintable()
        and name == name.lower()
        and len(name.encode()) <= _LONGEST_NAME_BYTES
    ):
        raise NameUnusableError(
            f"{name!r} cannot name an index or alias. Use at most {_LONGEST_NAME_BYTES} lower-case letters, digits, "
            "hyphens and underscores, beginning with a letter or digit."
        )


def is_about_mappings(error: BadRequestError) -> bool:
    return error.message in {
        "illegal_argument_exception",
        "mapper_parsing_exception",
        "parse_exception",
        "settings_exception",
        "x_content_parse_exception",
    }


def _as_version(index: str, details: dict[str, Any]) -> Version | None:
    mappings = details.get("mappings", {})
    match mappings.get("_meta", {}).get(MARK):
        # A user's clone of an index carries the mark too, but not the name.
        case {"name": str(name), "fingerprint": str(fingerprint)} if index.startswith(version_pattern(name)[:-1]):
            words = msgspec.json.decode(mappings["_meta"][MARK].get("vocabularies", "{}"), type=dict[str, Vocabulary])
            settings = details["settings"].get("index", {})
            analyzers = settings.get("analysis", {}).get("analyzer", {})
            stemmers = frozenset(name.removeprefix("stems_") for name in analyzers if name.startswith("stems_"))
            return Version(
                index, name, settings.get("uuid", index), fingerprint, details.get("aliases", {}), words, stemmers
            )
    return None
