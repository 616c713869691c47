"""The Scrapy settings that this package needs."""

import shutil

from scrapy.settings import Settings

from searchbot.errors import ProfileError
from searchbot.profile.loader import Profile

# Near the engine, so that it sees a response after it is decompressed and after logins have had their say.
_MIDDLEWARE = {"searchbot.fetch.rendering.middleware.RenderingMiddleware": 60}


def configure_rendering(settings: Settings, profile: Profile) -> None:
    if profile.options.render == "never":
        return
    settings["DOWNLOADER_MIDDLEWARES_BASE"].update(_MIDDLEWARE, priority="spider")
    if executable := named_executable(profile):
        options = {"executable_path": executable} | settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
        settings.set("PLAYWRIGHT_LAUNCH_OPTIONS", options, priority="cmdline")


def named_executable(profile: Profile) -> str | None:
    written = profile.options.browser.executable
    if written is None:
        return None
    if found := shutil.which(profile.location.path(written).absolute()) or shutil.which(written):
        return str(found)
    place = f"{profile.file.path}:{profile.file.line('browser', 'executable').number}"
    raise ProfileError(
        f"{place}: browser.executable: {written} is no program. Give Chromium's path, or remove the key."
    )
