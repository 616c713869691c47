"""From the key revisit to the bounds of each URL."""

from searchbot.profile.loader import Setup
from searchbot.profile.options.sections import RevisitSection
from searchbot.rules.patterns.pattern import Pattern
from searchbot.rules.schedule.revisit import DEFAULT_BOUNDS, Bounds, Revisits


def read_revisits(setup: Setup) -> Revisits:
    rules, ignore_case = [], setup.options.case_insensitive_paths
    for position, section in enumerate(setup.options.revisit):
        line = setup.file.line("revisit", position)._replace(text=f"revisit {section.url}")
        pattern = Pattern.java(section.url, line, ignore_case=ignore_case) if section.url else None
        rules.append((pattern, _bounds(section)))
    return Revisits(rules)


def _bounds(section: RevisitSection) -> Bounds:
    """If only one bound is written and the other's default contradicts it, the written one wins."""
    longest = section.max or max(DEFAULT_BOUNDS.longest, section.min or 0)
    return Bounds(section.min or min(DEFAULT_BOUNDS.shortest, longest), longest)
