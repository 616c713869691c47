"""What `searchbot serve` was asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from searchbot.profile.loader import Setup


@dataclass(frozen=True)
class Settings:
    """The options of one server."""

    setups: Mapping[str, Setup]  # by name
    host: str
    port: int
    title: str
    css: Path | None
    allowed_hosts: frozenset[str]
    allowed_origins: frozenset[str]
    groups_header: str | None
    logs_searches: bool
    owner_secret: str | None = field(repr=False)  # None leaves the owner's view out
    prints_secret: bool  # it was generated, so the owner does not know it yet
