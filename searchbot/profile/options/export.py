"""The keys of profile.yml that say how documents are exported."""

from searchbot.profile.options.sections import Section, Text


class ExportOptions(Section):
    export_key: Text | None = None  # the name of a meta tag
