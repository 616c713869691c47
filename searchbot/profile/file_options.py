"""The keys of profile.yml that say how to read files."""

from searchbot.profile.sections import Section
from searchbot.rules.file_types import FileRules


class FileOptions(Section):
    def file_rules(self) -> FileRules:
        return FileRules()
