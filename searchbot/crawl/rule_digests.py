"""Whether two copies of a profile would make the same index."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from searchbot.extract.result import EXTRACTOR_VERSION
from searchbot.indexing.sinks import destination_of
from searchbot.ledger.encoding import digest_values
from searchbot.profile.files import (
    CATEGORY_FILE,
    FILTER_FILE,
    META_FILE,
    OPTIONS_FILE,
    OVERRIDES_FILE,
    ROUTING_FILE,
    STOP_WORDS_FILE,
    SYNONYMS_FILE,
)
from searchbot.profile.loader import Profile
from searchbot.profile.text_files import rule_lines

_FILES = (FILTER_FILE, ROUTING_FILE, META_FILE, CATEGORY_FILE, SYNONYMS_FILE, STOP_WORDS_FILE)
# Each machine has its own way to the servers.
_LOCAL_KEYS = {"elasticsearch", "ledger", "log", "proxy", "ca_file", "schedule", "sinks"}


def digest_rules(profile: Profile, users_pipelines: Sequence[str]) -> dict[str, str]:
    """By the names that a user knows them by. Secrets, comments and line ends play no part."""
    location = profile.location
    options = profile.options.model_dump(mode="json", exclude=_LOCAL_KEYS)
    del options["browser"]["executable"]
    return {
        "searchbot's version": digest_values(EXTRACTOR_VERSION),
        OPTIONS_FILE: digest_values(options, list(map(destination_of, profile.options.sinks))),
        "the start URLs": digest_values([(url, start.role) for url, start in profile.admission.starts.items()]),
        **{name: _digest_files(filter(None, [location.file(name)])) for name in _FILES},
        # Not by its lines: in YAML, indentation counts, and a line of a text may start with #.
        OVERRIDES_FILE: digest_values([(e.line.text, e.settings, e.categories) for e in profile.overrides.entries]),
        "es_mappings": _digest_files(sorted(location.mappings.glob("*.json"))),
        "ITEM_PIPELINES": digest_values(users_pipelines),
    }


def _digest_files(paths: Iterable[Path]) -> str:
    return digest_values([line.text for path in paths for line in rule_lines(path)])
