"""Every Scrapy setting works, or is refused with what to use instead."""

import pytest
from scrapy.settings import Settings, default_settings

from searchbot.errors import UsageError
from searchbot.profile.options.model import Options
from searchbot.spiders.refused_settings import REFUSALS, refuse_ineffective_settings
from tests.support.site import Reply, hub_and_leaves, page

# The part of Scrapy that reads these is in use, or is off until the user adds it, as in any Scrapy project.
WORKING = """
ADDONS ASYNCIO_EVENT_LOOP AUTOTHROTTLE_DEBUG AUTOTHROTTLE_ENABLED AUTOTHROTTLE_MAX_DELAY AUTOTHROTTLE_START_DELAY
AUTOTHROTTLE_TARGET_CONCURRENCY AWS_ACCESS_KEY_ID AWS_ENDPOINT_URL AWS_MAX_POOL_CONNECTIONS AWS_REGION_NAME
AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_USE_SSL AWS_VERIFY BOT_NAME CLOSESPIDER_ERRORCOUNT CLOSESPIDER_ITEMCOUNT
CLOSESPIDER_PAGECOUNT CLOSESPIDER_PAGECOUNT_NO_ITEM CLOSESPIDER_TIMEOUT CLOSESPIDER_TIMEOUT_NO_ITEM COMMANDS_MODULE
COMPRESSION_ENABLED COMPRESSION_MAX_ENCODINGS CONCURRENT_CONNECTIONS_PER_HANDLER CONCURRENT_ITEMS CONCURRENT_REQUESTS
CONNECTION_KEEPALIVE_TIMEOUT DEFAULT_ITEM_CLASS DEFAULT_REQUEST_HEADERS DOWNLOADER DOWNLOADER_CLIENT_TLS_CIPHERS
DOWNLOADER_CLIENT_TLS_VERBOSE_LOGGING DOWNLOADER_MIDDLEWARES DOWNLOADER_MIDDLEWARES_BASE
DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS DOWNLOADER_STATS DOWNLOAD_BIND_ADDRESS DOWNLOAD_DELAY DOWNLOAD_DELAY_JITTER
DOWNLOAD_FAIL_ON_DATALOSS DOWNLOAD_HANDLERS DOWNLOAD_HANDLERS_BASE DOWNLOAD_HANDLERS_BY_NAME DOWNLOAD_TIMEOUT
DOWNLOAD_TLS_MAX_VERSION DOWNLOAD_TLS_MIN_VERSION DOWNLOAD_WARNSIZE EDITOR EVENT_LOOP_LAG_THRESHOLD EXTENSIONS
EXTENSIONS_BASE FEEDS FEED_EXPORTERS FEED_EXPORTERS_BASE FEED_EXPORT_BATCH_ITEM_COUNT FEED_EXPORT_ENCODING
FEED_EXPORT_FIELDS FEED_EXPORT_INDENT FEED_FORMAT FEED_MODE FEED_STORAGES FEED_STORAGES_BASE FEED_STORAGE_FTP_ACTIVE
FEED_STORAGE_GCS_ACL FEED_STORAGE_S3_ACL FEED_STORE_EMPTY FEED_TEMPDIR FEED_URI FEED_URI_PARAMS FILES_STORE
FILES_STORE_GCS_ACL FILES_STORE_S3_ACL FORCE_CRAWLER_PROCESS FTP_PASSIVE_MODE FTP_PASSWORD FTP_USER GCS_PROJECT_ID
HTTPCACHE_ALWAYS_STORE HTTPCACHE_DBM_MODULE HTTPCACHE_DIR HTTPCACHE_ENABLED HTTPCACHE_EXPIRATION_SECS HTTPCACHE_GZIP
HTTPCACHE_IGNORE_HTTP_CODES HTTPCACHE_IGNORE_MISSING HTTPCACHE_IGNORE_RESPONSE_CACHE_CONTROLS HTTPCACHE_IGNORE_SCHEMES
HTTPCACHE_POLICY HTTPCACHE_SCOPE HTTPCACHE_STORAGE HTTPPROXY_AUTH_ENCODING HTTPPROXY_ENABLED IMAGES_STORE
IMAGES_STORE_GCS_ACL IMAGES_STORE_S3_ACL ITEM_PIPELINES ITEM_PIPELINES_BASE ITEM_PROCESSOR JOBDIR
JSONVALIDATION_ENABLED LOGSTATS_INTERVAL LOG_COLOR LOG_DATEFORMAT LOG_ENABLED LOG_ENCODING LOG_FILE LOG_FILE_APPEND
LOG_FORMAT LOG_FORMATTER LOG_INSTALL_ROOT_HANDLER LOG_LEVEL LOG_LEVELS LOG_ROOT_FORMATTER LOG_SHORT_NAMES LOG_STDOUT
LOG_VERSIONS MAIL_FROM MAIL_HOST MAIL_PASS MAIL_PORT MAIL_SSL MAIL_TLS MAIL_USER MEDIA_CACHE_SIZE MEDIA_STORAGES
MEDIA_STORAGES_BASE MEMDEBUG_ENABLED MEMUSAGE_CHECK_INTERVAL_SECONDS MEMUSAGE_ENABLED MEMUSAGE_LIMIT_MB
MEMUSAGE_NOTIFY_MAIL MEMUSAGE_WARNING_MB NEWSPIDER_MODULE PERIODIC_LOG_DELTA PERIODIC_LOG_STATS
PERIODIC_LOG_TIMING_ENABLED RANDOMIZE_DOWNLOAD_DELAY REACTOR_THREADPOOL_MAXSIZE REQUEST_FINGERPRINTER_CLASS
RESPONSE_MAX_ACTIVE_SIZE RESPONSE_ROUGH_SIZE RETRY_ENABLED RETRY_TIMES SPIDER_CONTRACTS SPIDER_CONTRACTS_BASE
SPIDER_LOADER_CLASS SPIDER_LOADER_WARN_ONLY SPIDER_MIDDLEWARES SPIDER_MIDDLEWARES_BASE SPIDER_MODULES
STATSMAILER_RCPTS STATS_CLASS STATS_DUMP STICKY_META_KEYS TEMPLATES_DIR TWISTED_REACTOR TWISTED_REACTOR_ENABLED
UPLOAD_TIMEOUT USER_AGENT WARN_ON_GENERATOR_RETURN_VALUE
"""
REFUSED = [name for refusal in REFUSALS for name in refusal.names.split()]


def check(typed, **options):
    settings = Settings()
    settings.setmodule("searchbot.settings")
    settings.setdict(typed, "cmdline")
    refuse_ineffective_settings(settings, Options(**options))


def use_settings_module(project, text):
    (project.folder / "scrapy.cfg").write_text("[settings]\ndefault = own_settings\n")
    (project.folder / "own_settings.py").write_text(f"from searchbot.settings import *\n{text}\n")


def test_every_setting_of_scrapy_is_known_to_work_or_is_refused():
    """After an upgrade, read how Scrapy uses each new setting, and add it to WORKING or to REFUSALS."""
    scrapys = [name for name in vars(default_settings) if name.isupper()]
    assert sorted([*WORKING.split(), *REFUSED]) == sorted([*scrapys, "CONCURRENT_REQUESTS_PER_IP"])


@pytest.mark.filterwarnings("ignore::scrapy.exceptions.ScrapyDeprecationWarning")
@pytest.mark.parametrize("name", sorted(set(REFUSED) - {"SCRAPER_SLOT_MAX_ACTIVE_SIZE"}))
def test_a_refusal_names_the_setting_but_never_its_value(name):
    value = '{"www.hunter2.com": {}}' if name in ("DOWNLOAD_SLOTS", "REFERRER_POLICIES") else "hunter2"
    with pytest.raises(UsageError, match=f"setting {name} ") as refusal:
        check({name: value})
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "options", "key"),
    [
        ({"DEPTH_LIMIT": "1"}, {}, "max_depth"),
        ({"DEPTH_LIMIT": "0"}, {"max_depth": 0}, "max_depth"),
        ({"ROBOTSTXT_OBEY": "False"}, {}, "robots_txt"),
        ({"ROBOTSTXT_OBEY": "1"}, {"robots_txt": "ignore"}, "robots_txt"),
        ({"CONCURRENT_REQUESTS_PER_DOMAIN": "8"}, {}, "concurrency"),
        ({"DOWNLOAD_MAXSIZE": "0"}, {}, "max_bytes"),
        ({"DOWNLOAD_VERIFY_CERTIFICATES": "0"}, {}, "ca_file"),
        ({"COOKIES_ENABLED": "0"}, {"cookies": "a=b"}, "cookies"),
        ({"HTTPAUTH_USER": "me"}, {}, "auth"),
    ],
)
def test_a_refusal_names_the_key_to_use(typed, options, key):
    with pytest.raises(UsageError, match=f" {key} "):
        check(typed, **options)


@pytest.mark.parametrize(
    ("typed", "options"),
    [
        ({}, {"max_bytes": "1kB", "concurrency": 1, "max_depth": 2, "robots_txt": "ignore"}),
        ({"DEPTH_LIMIT": "2"}, {"max_depth": 2}),
        ({"DEPTH_LIMIT": "0", "ROBOTSTXT_OBEY": "True", "REDIRECT_ENABLED": "1", "REFERER_ENABLED": "0"}, {}),
        ({"CONCURRENT_REQUESTS_PER_DOMAIN": "1", "DOWNLOAD_MAXSIZE": "1000", "DNS_TIMEOUT": "60"}, {}),
        ({"REDIRECT_HTTP_CODES": "308,301,302,303,307", "HTTPAUTH_USER": ""}, {}),
        ({"TELNETCONSOLE_ENABLED": "1", "EXTENSIONS": '{"scrapy.extensions.telnet.TelnetConsole": 0}'}, {}),
    ],
)
def test_a_value_that_is_in_force_is_not_refused(typed, options):
    check(typed, **options)


def test_a_refused_setting_stops_a_command_before_anything_is_fetched(serve, project):
    site = serve(hub_and_leaves(1))
    assert "Set max_depth" in project.configure(site).crawl("-s", "DEPTH_LIMIT=1", code=2).stderr
    assert "asyncio" in project.crawl("-s", "TWISTED_REACTOR=twisted.internet.pollreactor.PollReactor", code=2).stderr
    use_settings_module(project, "DEPTH_LIMIT = 1")
    for command in (["crawl"], ["check"], ["explain", f"{site.url}/0"]):
        assert "Set max_depth" in project.command(*command, code=2).stderr
    assert site.hits == []


def test_a_settings_module_switches_off_cookies_and_retries_and_sets_limits(serve, project):
    home = Reply(body=page("Home", "Welcome.", ["/a", "/b", "/busy", "/slow"]), headers={"Set-Cookie": "a=b"})
    slow = Reply(body=page("Slow", "Late."), seconds=2)
    site = serve({"/": home, "/a": page("A", "One."), "/b": page("B", "Two."), "/busy": 500, "/slow": slow})
    use_settings_module(project, "COOKIES_ENABLED = False\nRETRY_ENABLED = False\nDOWNLOAD_TIMEOUT = 1")

    project.configure(site).crawl()

    assert project.paths() == ["/", "/a", "/b"]
    assert site.paths().count("/busy") == 1
    assert not any("cookie" in hit.headers for hit in site.hits)
