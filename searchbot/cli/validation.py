"""All that can be checked of a profile without a connection, and without running the user's own code."""

from searchbot.fetch.access.setup import check_access
from searchbot.fetch.rendering.setup import named_executable
from searchbot.profile.loader import Profile, load_profile
from searchbot.profile.pins_file import read_pins
from searchbot.profile.word_lists import read_stop_words, read_synonyms


def load_valid_profile(reference: str) -> Profile:
    profile = load_profile(reference)
    read_synonyms(profile.location)
    read_stop_words(profile.location)
    read_pins(profile)
    check_access(profile)
    named_executable(profile)
    if profile.options.databases:
        from searchbot.fetch.sources.databases import Database

        for position in range(len(profile.options.databases)):
            Database(profile, position)
    return profile
