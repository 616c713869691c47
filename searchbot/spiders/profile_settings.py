"""The Scrapy settings that follow from a profile. The command line still has the last word."""

from scrapy.settings import Settings

from searchbot.errors import ProfileError
from searchbot.fetch.access.setup import configure_access
from searchbot.fetch.rendering.setup import configure_rendering
from searchbot.fetch.sources.folders import HANDLER_NAME, FolderHandler
from searchbot.profile.loader import Profile
from searchbot.profile.options.model import Options
from searchbot.spiders import components
from searchbot.spiders.refused_settings import refuse_ineffective_settings

# The ledger and dispatcher do these jobs: they judge each redirect by the rules and keep retries polite.
_REPLACED_MIDDLEWARE = {
    "DOWNLOADER_MIDDLEWARES": (
        "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware",
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware",
        "scrapy.downloadermiddlewares.retry.RetryMiddleware",
        "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware",
        "scrapy.downloadermiddlewares.redirect.RedirectMiddleware",
    ),
    "SPIDER_MIDDLEWARES": (
        "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware",
        "scrapy.spidermiddlewares.referer.RefererMiddleware",
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware",
        "scrapy.spidermiddlewares.depth.DepthMiddleware",
    ),
}
_SECRETS_MIDDLEWARE = {
    "searchbot.fetch.access.url_secrets.MaskSecretsMiddleware": 588,  # sees answers as soon as they are unpacked
    "searchbot.fetch.access.url_secrets.RevealSecretsMiddleware": 990,
}
_FOR_YIELDED_REQUESTS = (
    "scrapy.spidermiddlewares.start.StartSpiderMiddleware",
    "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware",
)


def apply_profile_settings(settings: Settings, profile: Profile, *, fetches: bool, users_pipelines: bool) -> None:
    options = profile.options
    refuse_ineffective_settings(settings, options)
    settings.set("SCHEDULER", components.SCHEDULER, priority="spider")
    _apply_limits(settings, options)
    for name, replaced in _REPLACED_MIDDLEWARE.items():
        for middleware in replaced:
            settings[f"{name}_BASE"].pop(middleware, None)
    # The spider yields no requests, unless a user's middleware adds some.
    if not settings.getdict("SPIDER_MIDDLEWARES"):
        for middleware in _FOR_YIELDED_REQUESTS:
            settings["SPIDER_MIDDLEWARES_BASE"].pop(middleware, None)
    if settings.getdict("DOWNLOADER_MIDDLEWARES").keys() - components.DOWNLOADER_MIDDLEWARES.keys():
        settings.set("DOWNLOADER", components.DOWNLOADER, priority="default")
    # A user's components come on top of searchbot's own, instead of switching those off.
    for name in ("ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "DOWNLOAD_HANDLERS", "EXTENSIONS"):
        theirs = settings.getdict(name) if users_pipelines or name != "ITEM_PIPELINES" else {}
        settings.set(name, getattr(components, name) | theirs, priority="cmdline")
    if not settings.getbool("COOKIES_ENABLED"):
        without_cookies = settings.getdict("DOWNLOADER_MIDDLEWARES") | {components.COOKIES_MIDDLEWARE: None}
        settings.set("DOWNLOADER_MIDDLEWARES", without_cookies, priority="cmdline")

    settings.set(
        "DOWNLOAD_HANDLERS_BY_NAME",
        {**settings.getdict("DOWNLOAD_HANDLERS_BY_NAME"), HANDLER_NAME: FolderHandler},
        "cmdline",
    )
    if fetches:
        configure_access(settings, profile)
        configure_rendering(settings, profile)
        if profile.secrets:
            settings["DOWNLOADER_MIDDLEWARES_BASE"].update(_SECRETS_MIDDLEWARE, priority="spider")
    else:
        settings["DOWNLOAD_HANDLERS_BASE"].clear()

    if options.log and options.log.level:
        settings.set("LOG_LEVEL", options.log.level.upper(), priority="spider")
    if settings["LOG_LEVEL"] in ("WARNING", "ERROR", "CRITICAL"):
        settings.set("LOG_VERSIONS", [], priority="spider")  # slow to look up, and logged at INFO
    if options.log and options.log.file:
        path = profile.location.path(options.log.file)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        except OSError as error:
            place = f"{profile.file.path}:{profile.file.line('log', 'file').number}"
            raise ProfileError(f"{place}: {path} cannot be written: {error.strerror}. Choose another file.") from None
        settings.set("LOG_FILE", str(path), priority="spider")


def _apply_limits(settings: Settings, options: Options) -> None:
    """A key that is written in profile.yml goes before the user's settings module. A key's default does not."""
    for name, key, value in (
        ("CONCURRENT_REQUESTS_PER_DOMAIN", "concurrency", options.concurrency),
        ("DOWNLOAD_MAXSIZE", "max_bytes", int(options.max_bytes)),
        ("DOWNLOAD_TIMEOUT", "timeout", options.timeout),
    ):
        settings.set(name, value, priority="spider" if key in options.model_fields_set else "default")
    if settings.getint("CONCURRENT_REQUESTS") == components.CONCURRENT_REQUESTS < 2 * options.concurrency:
        settings.set("CONCURRENT_REQUESTS", 2 * options.concurrency, priority="spider")
    if not settings.getbool("RETRY_ENABLED"):
        settings.set("RETRY_TIMES", 0, priority="cmdline")
