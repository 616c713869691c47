"""What `searchbot serve` was asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from searchbot.profile.loader import Setup


@dataclass(frozen=True)
class Settings:
    setups: Mapping[str, Setup]  # by name
    host: str
    port: int
    title: str
    css: Path | None
    allowed_hosts: frozenset[str]
    allowed_origins: frozenset[str]
    owner_view: bool
