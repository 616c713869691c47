"""The Scrapy settings that this package needs."""

from scrapy.settings import Settings

from searchbot.profile.loader import Profile


def configure_access(settings: Settings, profile: Profile) -> None:
    pass
