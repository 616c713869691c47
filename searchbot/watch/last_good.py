"""Which version of a profile's files the next run gets."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from searchbot.errors import ExpectedError
from searchbot.profile.loader import Profile
from searchbot.profile.snapshot import Snapshot
from searchbot.watch.log import log

LoadProfile = Callable[[str], Profile]  # raises ExpectedError for a profile that is invalid


@dataclass(frozen=True)
class Version:
    """A profile's files at one moment, and the profile that they give."""

    files: Snapshot
    profile: Profile = field(compare=False)


class LastGood:
    """Follows edits to a profile, and keeps its last working version while an edit is broken."""

    def __init__(self, reference: str, load: LoadProfile) -> None:
        """Raises if the profile is invalid, as there is no earlier version."""
        self._reference = reference
        self._load = load
        self._paths: set[Path] = set()
        self.current = self._proven = self._read()
        self.fault: str | None = None  # why what is on disk is not in use
        self._refused: Version | None = None
        # Unknown at first, since a file may have changed after it was read.
        self._states_seen: object = None
        self._states_read: object = None

    def follow_edits(self) -> None:
        """Reads changed files once they are the same in two calls in a row, so not while they are being saved."""
        states = {path: _file_state(path) for path in (*self._paths, self.current.profile.location.folder)}
        if states == self._states_seen != self._states_read:
            self._states_read = states
            self.read_again()
        self._states_seen = states

    def read_again(self) -> None:
        name = self.current.profile.name
        try:
            version = self._read()
        except ExpectedError as error:
            if str(error) != self.fault:
                log(f"{name}: the edit is invalid, so the last good profile stays in use.", str(error))
            self.fault = str(error)
            return
        if version == self._refused:
            return
        if version != self.current:
            self.current = version
            log(f"{name}: the edited profile is in use.")
        elif self.fault:
            log(f"{name}: the profile is valid again.")
        self.fault = self._refused = None

    def note_run(self, version: Version, *, refused: bool) -> bool:
        """Some mistakes, such as a wrong password for the cluster, show only in a run. Returns whether it fell back."""
        if not refused:
            self._proven = version
        elif version == self._proven:
            self._refused = None  # the edit was no worse, so it gets another try
        elif version is self.current:
            self.current, self._refused, self.fault = self._proven, version, "a run refused it"
            log(f"{version.profile.name}: the edit does not work, so the last good profile is in use again.")
            return True
        return False

    def _read(self) -> Version:
        files = Snapshot()
        self._paths = files.paths
        with files.in_use():
            return Version(files, self._load(self._reference))


def _file_state(path: Path) -> tuple[int, ...] | None:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
