"""Where a profile, its state and the mappings are."""

import os
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from searchbot.errors import ProfileError
from searchbot.profile.environment import variable
from searchbot.profile.files import OPTIONS_FILE
from searchbot.profile.snapshot import kept_in_snapshot
from searchbot.rules.urls.routing import index_name_fault

_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Location:
    """A profile's folder, and the paths that follow from it."""

    folder: Path
    scratch: Path | None = None  # replaces the state folder

    @cached_property
    def name(self) -> str:
        return self._absolute.name

    @property
    def project(self) -> Path:
        """Found from the profile, not from the working folder, so that a profile has one state wherever it is run."""
        parent = self._absolute.parent
        return parent.parent if parent.name == "config" else parent

    @property
    def state(self) -> Path:
        return self.scratch or Path(variable("SEARCHBOT_DATA_DIR") or self.project / "data") / self.name

    @property
    def mappings(self) -> Path:
        own = self.project / "es_mappings"
        return own if own.is_dir() else shipped_mappings()

    @cached_property
    def _absolute(self) -> Path:
        # Not resolve(): a linked folder keeps the name that the user gave it.
        return Path(os.path.abspath(self.folder))  # noqa: PTH100

    def path(self, written: str) -> Path:
        """A path in profile.yml counts from the profile's folder."""
        return self.folder / os.path.expanduser(written)  # noqa: PTH111 (pathlib raises for an unknown user)

    @kept_in_snapshot
    def file(self, name: str) -> Path | None:
        """A file of the profile in any letter case, also with the .txt that Notepad adds."""
        spellings = {name, f"{name}.txt", name.replace(".yml", ".yaml")}
        found = [path for path in self.folder.iterdir() if path.name.lower().replace("_", "-") in spellings]
        if len(found) > 1:
            raise ProfileError(f"{' and '.join(sorted(map(str, found)))} are the same file to searchbot. Keep one.")
        return found[0] if found else None


def shipped_mappings() -> Path:
    """In a wheel they are inside the package; in a checkout, beside it."""
    packaged = _PACKAGE / "es_mappings"
    return packaged if packaged.is_dir() else _PACKAGE.parent / "es_mappings"


def config_folder() -> Path:
    """config/ of the project that the working folder is in."""
    here = Path.cwd()
    project = next((folder for folder in (here, *here.parents) if (folder / "scrapy.cfg").exists()), here)
    return Path(os.path.relpath(project / "config"))


def check_name(name: str) -> None:
    if fault := index_name_fault(name.lower()):
        raise ProfileError(f"{name!r} cannot name a profile: a name {fault}. Use letters, digits, - and _.")


@kept_in_snapshot
def locate(reference: str) -> Location:
    config = config_folder()
    given = Location(Path()).path(reference)
    candidates = [given.parent] if given.name == OPTIONS_FILE else [config / given, given]
    for location in map(Location, candidates):
        if location.folder.is_dir() and location.file(OPTIONS_FILE):
            check_name(location.name)
            return location
    nearest = get_close_matches(reference, [path.parent.name for path in config.glob(f"*/{OPTIONS_FILE}")], n=1)
    remedy = f"Did you mean {nearest[0]}?" if nearest else "Start one with: searchbot init NAME URL"
    places = " or ".join(dict.fromkeys(str(folder / OPTIONS_FILE) for folder in candidates))
    raise ProfileError(f"There is no profile {reference!r}: no {places}. {remedy}")
