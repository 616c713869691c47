"""Which index stands behind a name, and whether it is searchbot's."""

import re
import secrets
from dataclasses import dataclass
from typing import Any

from elasticsearch import ApiError, BadRequestError, NotFoundError

from searchbot.index.backend import BackendSetupError
from searchbot.index.elastic.cluster import Cluster, cause_of
from searchbot.index.elastic.mappings import MappingFile

_MARK = "searchbot"  # the key in `_meta`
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
    categories: list[str]

    @property
    def is_serving(self) -> bool:
        return self.name in self.aliases


def version_pattern(name: str) -> str:
    # With hyphens, the name "logs" would match Elasticsearch's built-in data stream template, "logs-*-*".
    return f"{name}_searchbot_*"


def new_version_name(name: str) -> str:
    return version_pattern(name).replace("*", secrets.token_hex(4))


class Catalog:
    def __init__(self, cluster: Cluster, profile: str) -> None:
        self._cluster = cluster
        self.profile_alias = f"searchbot-{profile.lower()}"
        self.profile_filter = {"term": {"profile": profile}}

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

    def leftovers(self, name: str) -> list[Version]:
        """What interrupted rebuilds left behind."""
        versions = self._look_up(version_pattern(name))
        return [version for version in versions if version and version.name == name and not version.is_serving]

    def ensure(self, name: str, mapping: MappingFile) -> None:
        """Make the routed name serve, and show it in the profile's alias."""
        shown = {"filter": self.profile_filter}
        if not (version := self.find(name)):
            try:
                # An alias has one write index at most, so of two simultaneous creations the second fails whole.
                aliases: dict[str, Any] = {name: {"is_write_index": True}, self.profile_alias: shown}
                self.create(new_version_name(name), name, mapping, aliases)
                return
            except (ApiError, BackendSetupError):
                if not (version := self.find(name)):
                    raise
        action = {"add": {"index": version.index, "alias": self.profile_alias, **shown}}
        self._cluster.call(lambda client: client.indices.update_aliases(actions=[action]))

    def create(self, index: str, name: str, mapping: MappingFile, aliases: dict[str, Any]) -> None:
        meta = {**mapping.mappings.get("_meta", {}), _MARK: {"name": name, "fingerprint": mapping.fingerprint}}
        body = {"settings": mapping.settings, "mappings": {**mapping.mappings, "_meta": meta}, "aliases": aliases}
        try:
            self._cluster.call(lambda client: client.indices.create(index=index, body=body))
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
    match mappings.get("_meta", {}).get(_MARK):
        # A user's clone of an index carries the mark too, but not the name.
        case {"name": str(name), "fingerprint": str(fingerprint)} if index.startswith(version_pattern(name)[:-1]):
            categories = mappings.get("properties", {}).get("categories", {}).get("properties", {})
            facets = [category for category, field in categories.items() if field.get("type") == "keyword"]
            uuid = details["settings"].get("index", {}).get("uuid", index)
            return Version(index, name, uuid, fingerprint, details.get("aliases", {}), facets)
    return None
