"""searchbot's own Scrapy components and defaults. The spider needs them to tell a user's settings from these."""

ITEM_PIPELINES = {
    "searchbot.pipelines.extract.ExtractPipeline": 10,
    "searchbot.pipelines.route.RoutePipeline": 20,
    "searchbot.pipelines.index.IndexPipeline": 990,
}
COOKIES_MIDDLEWARE = "searchbot.fetch.access.cookies.SiteCookiesMiddleware"
DOWNLOADER_MIDDLEWARES = {COOKIES_MIDDLEWARE: 700}
DOWNLOAD_HANDLERS = {"file": None, "ftp": None, "s3": None, "data": None}
EXTENSIONS = {"searchbot.cli.extensions.progress.Progress": 0}
DOWNLOADER = "searchbot.fetch.scheduling.downloader.PageDownloader"  # only beside middleware of the user's
SCHEDULER = "searchbot.fetch.scheduling.scheduler.LedgerScheduler"
LOG_FORMATTER = "searchbot.cli.extensions.log_formatter.QuietLogFormatter"
CONCURRENT_REQUESTS = 64
DOWNLOAD_MAXSIZE = 50_000_000
