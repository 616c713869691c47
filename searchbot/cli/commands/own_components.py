"""The user's own pipelines, middleware and extensions."""

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from searchbot.errors import UsageError
from searchbot.indexing.sink_classes import describe_failure
from searchbot.profile.loader import load_setup

_LISTS = ("ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS")


def check_own_components(settings: BaseSettings, reference: str) -> None:
    """Scrapy meets one that cannot be imported later, with a traceback of its own code."""
    for setting in _LISTS:
        for name, number in settings.getdict(setting).items():
            if isinstance(name, str) and number is not None and not name.startswith(("searchbot.", "scrapy.")):
                try:
                    load_object(name)
                except Exception as error:
                    raise UsageError(
                        f"{name} in {setting} cannot be used: {describe_failure(load_setup(reference), error)}\n"
                        "Write it as module.Class, for a module beside scrapy.cfg that imports without an error."
                    ) from None
