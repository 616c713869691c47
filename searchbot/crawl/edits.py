"""What an edit to a profile affects, and so which work a run may skip. profile/files.py classifies files and keys."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from searchbot.document import FIELDS
from searchbot.extract.result import EXTRACTOR_VERSION
from searchbot.indexing.sinks import destination_of
from searchbot.indexing.verdicts import hiding_reason
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import digest_values
from searchbot.profile import files
from searchbot.profile.files import Affects
from searchbot.profile.loader import Profile
from searchbot.profile.text_files import rule_lines

_LAST_COMPLETE_RUN = "last complete run and its rules"
_PIPELINES = "pipelines that shaped the pages"


class RuleDigests(NamedTuple):
    """Digests of a profile's rules. Secrets, comments and line ends play no part in them."""

    by_name: dict[str, str]  # of all that shapes the index, by the names that a user knows
    pages: str | None  # of all that decides which pages there are, and their text; None if the user's code has a say
    rendering: str
    pipelines: str

    @classmethod
    def of(cls, profile: Profile, users_pipelines: Sequence[str]) -> "RuleDigests":
        location, entries = profile.location, profile.overrides.entries
        options = profile.options.model_dump(mode="json", exclude=set(files.LOCAL_KEYS))
        rendering = digest_values({key: options[key] for key in files.RENDERING_KEYS})
        del options["browser"]["executable"], options["schedule"]
        starts = [(url, start.role) for url, start in profile.admission.starts.items()]
        # A worker without it would delete the vectors. Only a model's folder may differ between machines.
        semantic = model if isinstance(model := profile.semantic_model, str) else bool(profile.options.semantic)
        by_name = {
            "searchbot's version": digest_values(EXTRACTOR_VERSION, list(FIELDS)),
            files.OPTIONS_FILE: digest_values(options, list(map(destination_of, profile.options.sinks)), semantic),
            "the start URLs": digest_values(starts),
            **{name: _digest_files(filter(None, [location.file(name)])) for name in files.LINE_FILES},
            # Not by its lines: in YAML, indentation counts, and a line of a text may start with #.
            files.OVERRIDES_FILE: digest_values([(one.line.text, one.settings, one.categories) for one in entries]),
            "es_mappings": _digest_files(sorted(location.mappings.glob("*.json"))),
            "ITEM_PIPELINES": digest_values(users_pipelines),
        }
        # The ledger stores reasons with their line numbers, so a line that moves counts here.
        page_files = (name for name in files.files_that_affect(Affects.PAGES) if name in files.LINE_FILES)
        pages = digest_values(
            EXTRACTOR_VERSION,
            list(FIELDS),
            {key: value for key, value in options.items() if key not in files.SCHEDULING_KEYS},
            starts,
            [list(rule_lines(path)) for path in filter(None, map(location.file, page_files))],
            [
                (one.line.text, one.settings.get("hide") and hiding_reason(one), one.settings)
                for one in entries
                if one.settings
            ],
        )
        return cls(by_name, None if users_pipelines else pages, rendering, by_name["ITEM_PIPELINES"])


def compare_with_last_run(ledger: Ledger, run: int, digests: RuleDigests) -> tuple[bool, bool]:
    """Whether the pages are as today's rules make them, and whether today's pipelines have shaped them all."""
    last_run, last_pages = ledger.runs.fact(_LAST_COMPLETE_RUN) or (None, None)
    same_pipelines = ledger.runs.fact(_PIPELINES) == digests.pipelines
    if not same_pipelines:
        ledger.runs.set_fact(_PIPELINES, None)  # until a run has taken every page through them
    return last_run == run - 1 and digests.pages is not None and digests.pages == last_pages, same_pipelines


def note_complete_run(ledger: Ledger, run: int, digests: RuleDigests | None) -> None:
    """Without digests if some pages have not been through today's rules."""
    ledger.runs.set_fact(_LAST_COMPLETE_RUN, [run, digests.pages] if digests else None)
    if digests:
        ledger.runs.set_fact(_PIPELINES, digests.pipelines)


def _digest_files(paths: Iterable[Path]) -> str:
    return digest_values([line.text for path in paths for line in rule_lines(path)])
