"""Scrapy's settings for a profile: those of its project, wherever the command is run."""

import configparser
import os
import sys
from contextlib import chdir
from pathlib import Path

from scrapy.settings import BaseSettings, Settings
from scrapy.utils.misc import load_object
from scrapy.utils.project import get_project_settings

from searchbot.errors import UsageError
from searchbot.fetch.scrapy_compat import closest_scrapy_cfg, get_config, init_env
from searchbot.indexing.sink_classes import describe_failure
from searchbot.profile.loader import load_setup
from searchbot.profile.locations import locate

_OURS = "searchbot.settings"
_MODULE_VARIABLE = "SCRAPY_SETTINGS_MODULE"
_COMPONENT_LISTS = ("ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS")


def load_settings(reference: str) -> Settings:
    project = locate(reference).project
    if (project / "scrapy.cfg").exists():
        with chdir(project):
            _check_section(_read_scrapy_cfg())
            init_env()
    _read_scrapy_cfg()  # Scrapy reads that of the working folder too
    module = os.environ[_MODULE_VARIABLE] = os.environ.get(_MODULE_VARIABLE) or _OURS
    try:
        settings = get_project_settings()
    except Exception as error:
        cause = describe_failure(load_setup(reference), error)
        remedy = (
            'Write ITEM_PIPELINES and the like as {"module.Class": 300}.'
            if module in sys.modules  # it was imported, and Scrapy refused a value
            else f"{project / 'scrapy.cfg'} must name, without .py, quotes or a comment, a working module beside it."
        )
        raise UsageError(f"The settings {module} cannot be used: {cause}\n{remedy}") from None
    if "searchbot.spiders" not in settings.getlist("SPIDER_MODULES"):
        raise UsageError(f"The settings {module} lack searchbot's own. Start them with: from {_OURS} import *")
    return settings


def _read_scrapy_cfg() -> configparser.ConfigParser:
    try:
        return get_config()
    except (configparser.Error, UnicodeDecodeError) as error:
        path = Path(getattr(error, "source", None) or closest_scrapy_cfg())
        if isinstance(error, UnicodeDecodeError) or "\ufeff" in getattr(error, "line", ""):
            raise UsageError(f"{path}: Scrapy reads only UTF-8 without a byte-order mark (BOM). Save it so.") from None
        number = getattr(error, "lineno", None) or getattr(error, "errors", [(1, "")])[0][0]
        raise UsageError(
            f"{path}:{number}: Scrapy cannot read this line, or has read it before. "
            f"The file needs only these two:\n    [settings]\n    default = {_OURS}"
        ) from None


def _check_section(config: configparser.ConfigParser) -> None:
    """Under another heading the user's settings would be passed over in silence, and with them their pipelines."""
    for section in config.sections():
        if section != "settings" and section.strip().lower() == "settings":
            raise UsageError(f"{closest_scrapy_cfg()}: Scrapy does not read [{section}]. Write [settings].")


def check_own_components(settings: BaseSettings, reference: str) -> None:
    """Imports the user's pipelines, middleware and extensions. Scrapy would report a failure with a traceback."""
    for setting in _COMPONENT_LISTS:
        for name, number in settings.getdict(setting).items():
            if isinstance(name, str) and number is not None and not name.startswith(("searchbot.", "scrapy.")):
                try:
                    load_object(name)
                except Exception as error:
                    raise UsageError(
                        f"{name} in {setting} cannot be used: {describe_failure(load_setup(reference), error)}\n"
                        "Write it as module.Class, for a module beside scrapy.cfg that imports without an error."
                    ) from None
