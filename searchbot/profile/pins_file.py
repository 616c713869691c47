"""From pinned-results.txt to its pins."""

from searchbot.errors import ProfileError
from searchbot.profile.comments import mapping_without_comment
from searchbot.profile.files import PINS_FILE
from searchbot.profile.loader import Setup, refuse_faults
from searchbot.profile.overrides_file import page_url
from searchbot.profile.text_files import rule_lines
from searchbot.profile.url_rules import read_admission, read_rewrites
from searchbot.rules.patterns.pattern import Line, RuleError
from searchbot.rules.pins import Pin, parse_pin
from searchbot.rules.urls.addresses import normalize
from searchbot.rules.urls.shown_url import rewrite_steps
from searchbot.terminal import tell


def read_pins(setup: Setup) -> list[Pin]:
    """Reads no mapping file, so that searches go on while one is being edited."""
    path = setup.location.file(PINS_FILE)
    pins, faults = list[Pin](), list[RuleError]()
    if lines := list(rule_lines(path)) if path else []:
        try:
            reader = PinReader(setup)
        except RuleError as fault:
            lines, faults = [], [fault]
    for line in lines:
        try:
            pins.append(reader.pin(mapping_without_comment(line)))
        except RuleError as fault:
            faults.append(fault)
    refuse_faults(setup, faults)
    return pins


class PinReader:
    """Turns a line into a pin, by what profile.yml says of the profile's addresses."""

    def __init__(self, setup: Setup) -> None:
        self._location = setup.location
        self._admission = read_admission(setup.file, setup.options, setup.location, [])
        self._rewrites = list(read_rewrites(setup.file, setup.options, setup.location))

    def pin(self, line: Line) -> Pin:
        searches, page = parse_pin(line)
        url = page_url(page, line, self._location, self._admission)
        # People leave a final slash out, or add one, and sites redirect them.
        respelled = url.removesuffix("/") if url.endswith("/") else f"{url}/"
        rewritten = [link for link, _ in rewrite_steps(self._rewrites, respelled)][-1:]
        links = (url, normalize(page) or url, page, respelled, *rewritten)
        return Pin(searches, url, tuple(dict.fromkeys(links)), line)


class PinsFile:
    """Follows edits to the file, and keeps its last good pins while an edit has a mistake."""

    def __init__(self, setup: Setup) -> None:
        """Raises if the file has a mistake, as there are no earlier pins."""
        self._setup = setup
        self._state = self._file_state()
        self._pins = read_pins(setup)

    def pins(self) -> list[Pin]:
        """The same list until the file changes."""
        if (state := self._file_state()) != self._state:
            self._state = state
            try:
                self._pins = read_pins(self._setup)
            except (ProfileError, OSError) as error:
                tell(f"{self._setup.name} keeps its last good pins. {error}")
        return self._pins

    def _file_state(self) -> object:
        try:
            path = self._setup.location.file(PINS_FILE)
            return path and ((facts := path.stat()).st_ino, facts.st_size, facts.st_ctime_ns)
        except (ProfileError, OSError) as error:
            return str(error)
