"""The keys of profile.yml that say how to reach an intranet."""

from searchbot.profile.sections import Section


class AccessOptions(Section):
    pass
