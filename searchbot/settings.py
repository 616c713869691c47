"""Scrapy's settings for the project. The spider adds those that follow from a profile."""

import gc

from scrapy.settings import default_settings as _scrapy

from searchbot.rules.pages.page_robots import AGENT
from searchbot.spiders import components as _own

# Start-up makes many objects and no garbage. Collecting every 700 of them, as Python does, slows it by a tenth.
gc.set_threshold(50_000)

BOT_NAME = AGENT
USER_AGENT = f"Mozilla/5.0 (compatible; {AGENT}/0.3)"
SPIDER_MODULES = ["searchbot.spiders"]
COMMANDS_MODULE = "searchbot.cli.commands"

# A pipeline of your own, numbered between 21 and 989, sees each finished document before it is indexed.
ITEM_PIPELINES = dict(_own.ITEM_PIPELINES)
DOWNLOADER_MIDDLEWARES = dict(_own.DOWNLOADER_MIDDLEWARES)
EXTENSIONS = dict(_own.EXTENSIONS)
# Left out, not set to None, since Scrapy imports even what is switched off.
DOWNLOADER_MIDDLEWARES_BASE = {k: v for k, v in _scrapy.DOWNLOADER_MIDDLEWARES_BASE.items() if ".cookies." not in k}
EXTENSIONS_BASE = {k: v for k, v in _scrapy.EXTENSIONS_BASE.items() if ".telnet." not in k and ".remote_" not in k}

DOWNLOAD_VERIFY_CERTIFICATES = True
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
DOWNLOAD_HANDLERS = dict(_own.DOWNLOAD_HANDLERS)
DOWNLOAD_MAXSIZE = _own.DOWNLOAD_MAXSIZE
DOWNLOAD_WARNSIZE = 0
RESPONSE_MAX_ACTIVE_SIZE = 32_000_000

# No Accept-Language: a site should answer in its own default language.
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
CONCURRENT_REQUESTS = _own.CONCURRENT_REQUESTS
CONCURRENT_ITEMS = 1  # a response gives one item
WARN_ON_GENERATOR_RETURN_VALUE = False

LOG_LEVEL = "WARNING"
LOG_FORMATTER = _own.LOG_FORMATTER
FEED_MODE = "append"  # as scrapy crawl -h says of -o
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS_BASE = _scrapy.FEED_EXPORTERS_BASE | {"csv": "searchbot.cli.extensions.csv_feed.InertCsvExporter"}

SEARCHBOT_WORKERS = 0  # extraction processes; 0 is one for each core, up to 8
SEARCHBOT_EXTRACT_TIMEOUT = 60  # seconds for one page
SEARCHBOT_INDEX_PATIENCE = 20  # seconds that a silent or throttling cluster is retried
# Link texts are known only at the end, so a shorter crawl of a fast site writes each document once, not twice.
SEARCHBOT_INDEX_AFTER = 60
SEARCHBOT_LEASE = 30  # seconds without a sign of life, before others take a worker's sites
SEARCHBOT_LEDGER_PATIENCE = 300  # seconds that a worker tries to reach PostgreSQL again
