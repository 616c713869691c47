"""The keys of profile.yml that say how to render JavaScript."""

from searchbot.profile.sections import Section


class RenderOptions(Section):
    pass
