"""The Scrapy settings that can have no effect, because searchbot does the job in its own way.

They are refused, so that nobody believes them to be in force. Every other setting works as in any Scrapy project.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.misc import load_object

from searchbot.errors import UsageError
from searchbot.profile.options.model import Options
from searchbot.rules.pages.page_robots import AGENT
from searchbot.rules.urls.addresses import site_of
from searchbot.rules.urls.traps import MAX_REDIRECTS, MAX_URL_LENGTH
from searchbot.spiders import components


class Refusal(NamedTuple):
    """Settings that are refused with one remedy, unless the user has switched on a component that reads them."""

    names: str  # separated by spaces
    remedy: str
    read_by: str = ""  # a part of the name of that component's class, or of a base class


REFUSALS = (
    Refusal("DEPTH_LIMIT CRAWLSPIDER_FOLLOW_LINKS", "Set max_depth in profile.yml."),
    Refusal("DEPTH_PRIORITY DEPTH_STATS_VERBOSE", "The crawl is breadth first. To limit the depth, set max_depth."),
    Refusal("CONCURRENT_REQUESTS_PER_DOMAIN CONCURRENT_REQUESTS_PER_IP", "Set concurrency in profile.yml."),
    Refusal("DOWNLOAD_MAXSIZE", "To allow larger responses, set max_bytes in profile.yml."),
    Refusal("DOWNLOAD_SLOTS", "Name each site without www., or set concurrency and delay in profile.yml."),
    Refusal("ROBOTSTXT_OBEY", "Set robots_txt in profile.yml to obey or ignore.", "RobotsTxtMiddleware"),
    Refusal(
        "ROBOTSTXT_PARSER ROBOTSTXT_USER_AGENT",
        "searchbot reads robots.txt itself. See robots_txt and user_agent in profile.yml.",
        "RobotsTxtMiddleware",
    ),
    Refusal("HTTPAUTH_USER HTTPAUTH_PASS HTTPAUTH_DOMAIN", "Set auth in profile.yml.", "HttpAuthMiddleware"),
    Refusal("COOKIES_ENABLED", "The keys cookies and auth in profile.yml need cookies. Remove those, or the setting."),
    Refusal("COOKIES_DEBUG", "Cookies may be secrets, so they are never logged.", "CookiesMiddleware"),
    Refusal(
        "RETRY_EXCEPTIONS RETRY_GIVE_UP_LOG_LEVEL RETRY_HTTP_CODES RETRY_PRIORITY_ADJUST",
        "Network errors, 408, 429 and 5xx are retried. RETRY_TIMES says how often.",
        "RetryMiddleware",
    ),
    Refusal(
        "REDIRECT_ENABLED REDIRECT_HTTP_CODES REDIRECT_MAX_TIMES REDIRECT_PRIORITY_ADJUST "
        "METAREFRESH_ENABLED METAREFRESH_IGNORE_TAGS METAREFRESH_MAXDELAY METAREFRESH_SCRIPTING",
        f"Up to {MAX_REDIRECTS} redirects are followed. To leave their targets out, set exclude in profile.yml.",
        "RedirectMiddleware",
    ),
    Refusal("HTTPERROR_ALLOW_ALL HTTPERROR_ALLOWED_CODES", "Error pages are not indexed. See searchbot report."),
    Refusal(
        "REFERER_ENABLED REFERRER_POLICY REFERRER_POLICIES",
        "No Referer is sent. To send a fixed one, set headers in profile.yml.",
    ),
    Refusal("URLLENGTH_LIMIT", f"The limit is {MAX_URL_LENGTH}. For shorter URLs, set exclude in profile.yml."),
    Refusal(
        "SCHEDULER SCHEDULER_DEBUG SCHEDULER_DISK_QUEUE SCHEDULER_MEMORY_QUEUE SCHEDULER_PRIORITY_QUEUE "
        "SCHEDULER_START_DISK_QUEUE SCHEDULER_START_MEMORY_QUEUE DUPEFILTER_CLASS DUPEFILTER_DEBUG JOBDIR_SYNC_EVERY",
        "The ledger is the queue. To share it between machines, set ledger in profile.yml.",
    ),
    Refusal(
        "DOWNLOAD_VERIFY_CERTIFICATES DOWNLOADER_CLIENTCONTEXTFACTORY DOWNLOADER_CLIENT_TLS_METHOD",
        "Certificates are always verified. To trust a private authority, set ca_file in profile.yml.",
        "DownloadHandler",
    ),
    Refusal(
        "DNSCACHE_ENABLED DNSCACHE_SIZE DNS_RESOLVER DNS_TIMEOUT TWISTED_DNS_RESOLVER",
        "The system looks names up, and they are kept for 5 minutes. To limit the wait, set timeout in profile.yml.",
        "DownloadHandler",
    ),
    Refusal("HTTP2_MAX_FRAME_SIZE HTTPX_HTTP2_ENABLED", "Pages are fetched over HTTP/1.1.", "DownloadHandler"),
    Refusal("SCRAPER_SLOT_MAX_ACTIVE_SIZE", "Use the setting RESPONSE_MAX_ACTIVE_SIZE."),
    Refusal("DEFAULT_DROPITEM_LOG_LEVEL", "Dropped pages are logged at DEBUG, and searchbot report lists them."),
    Refusal(
        "TELNETCONSOLE_ENABLED TELNETCONSOLE_HOST TELNETCONSOLE_PORT TELNETCONSOLE_USERNAME TELNETCONSOLE_PASSWORD",
        "First add scrapy.extensions.telnet.TelnetConsole to EXTENSIONS.",
        "TelnetConsole",
    ),
    Refusal(
        "REMOTE_CONTROL_ENABLED REMOTE_CONTROL_JOBS_DIR REMOTE_CONTROL_TIMEOUT_DEFAULT REMOTE_CONTROL_TIMEOUT_MAX "
        "REMOTE_CONTROL_OUTPUT_MAX_BYTES REMOTE_CONTROL_TRACEBACK_MAX_BYTES",
        "First add scrapy.extensions.remote_control.RemoteControl to EXTENSIONS.",
        "RemoteControl",
    ),
)

# Whether a setting's value is in force all the same. For the settings that are not here, only Scrapy's default is.
_IS_IN_FORCE: dict[str, Callable[[BaseSettings, str, Options], bool]] = {
    "DEPTH_LIMIT": lambda settings, name, options: (settings.getint(name) or None) == options.max_depth,
    "DEPTH_PRIORITY": lambda settings, name, _: settings.getint(name) >= 0,
    "CONCURRENT_REQUESTS_PER_DOMAIN": lambda settings, name, options: 0 < settings.getint(name) <= options.concurrency,
    "CONCURRENT_REQUESTS_PER_IP": lambda settings, name, _: not settings.getint(name),
    # settings.py sets this one too, so searchbot's own default always passes.
    "DOWNLOAD_MAXSIZE": lambda settings, name, options: (
        0 < settings.getint(name) <= options.max_bytes or settings[name] == components.DOWNLOAD_MAXSIZE
    ),
    "DOWNLOAD_SLOTS": lambda settings, name, _: all(site_of(f"http://{s}/") == s for s in settings.getdict(name)),
    "ROBOTSTXT_OBEY": lambda settings, name, options: settings.getbool(name) == (options.robots_txt == "obey"),
    "ROBOTSTXT_USER_AGENT": lambda settings, name, _: str(settings[name] or AGENT).lower() == AGENT,
    "COOKIES_ENABLED": lambda settings, name, options: settings.getbool(name) or not _needs_cookies(options),
    "REDIRECT_MAX_TIMES": lambda settings, name, _: settings.getint(name) == MAX_REDIRECTS,
    "REFERER_ENABLED": lambda settings, name, _: not settings.getbool(name),
    "REFERRER_POLICY": lambda settings, name, _: str(settings[name]).endswith(("no-referrer", ".NoReferrerPolicy")),
    "URLLENGTH_LIMIT": lambda settings, name, _: settings.getint(name) == MAX_URL_LENGTH,
    "SCHEDULER": lambda settings, name, _: settings[name] == components.SCHEDULER,
    "DOWNLOAD_VERIFY_CERTIFICATES": lambda settings, name, _: settings.getbool(name),
    # Scrapy heeds the old name only if it was set with a higher priority than the new one.
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": lambda settings, name, _: (
        _priority(settings, name) > _priority(settings, "RESPONSE_MAX_ACTIVE_SIZE")
    ),
    "DEFAULT_DROPITEM_LOG_LEVEL": lambda settings, name, _: (
        settings[name] == "DEBUG" or settings["LOG_FORMATTER"] != components.LOG_FORMATTER
    ),
    "TELNETCONSOLE_ENABLED": lambda settings, name, _: not settings.getbool(name),
    "REMOTE_CONTROL_ENABLED": lambda settings, name, _: not settings.getbool(name),
}


def refuse_ineffective_settings(settings: BaseSettings, options: Options) -> None:
    """The message never repeats a value, which may be a password."""
    faults = [
        f"The Scrapy setting {name} does not work with searchbot. {refusal.remedy}"
        for refusal in REFUSALS
        for name in refusal.names.split()
        if _priority(settings, name)
        and not _is_in_force(settings, name, options)
        and not (refusal.read_by and any(refusal.read_by in known for known in _users_class_names(settings)))
    ]
    if faults:
        raise UsageError("\n".join(faults))


def _priority(settings: BaseSettings, name: str) -> int:
    """0 for a setting that nobody has set."""
    return settings.getpriority(name) or 0


def _is_in_force(settings: BaseSettings, name: str, options: Options) -> bool:
    try:
        if name in _IS_IN_FORCE:
            return _IS_IN_FORCE[name](settings, name, options)
        return _has_default_value(settings, name)
    except (ValueError, TypeError):
        return False


def _has_default_value(settings: BaseSettings, name: str) -> bool:
    """A value from -s is text, so it is read by the type of the default."""
    match default := getattr(default_settings, name):
        case bool():
            return settings.getbool(name) == default
        case int() | float():
            return settings.getfloat(name) == default
        case list():
            return set(map(str, settings.getlist(name))) == set(map(str, default))
        case dict():
            return settings.getdict(name) == default
    return bool((settings[name] or None) == (default or None))


def _needs_cookies(options: Options) -> bool:
    return bool(options.cookies) or any(login.form or login.cookies for login in options.auth)


def _users_class_names(settings: BaseSettings) -> Iterator[str]:
    """The names of the components that the user has added, and of their base classes."""
    added = [handler for handler in settings.getdict("DOWNLOAD_HANDLERS").values() if handler]
    for setting in ("DOWNLOADER_MIDDLEWARES", "EXTENSIONS"):
        own = getattr(components, setting)
        added += [path for path, order in settings.getdict(setting).items() if order is not None and path not in own]
    for component in added:
        with suppress(Exception):  # one that cannot be imported reads no setting
            yield from (base.__name__ for base in load_object(component).__mro__)
