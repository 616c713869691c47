"""searchbot's own Scrapy components. settings.py shows them to users, whose components are added to these."""

ITEM_PIPELINES = {
    "searchbot.pipelines.extract.ExtractPipeline": 10,
    "searchbot.pipelines.route.RoutePipeline": 20,
    "searchbot.pipelines.index.IndexPipeline": 990,
}
DOWNLOADER_MIDDLEWARES = {"searchbot.fetch.access.cookies.SiteCookiesMiddleware": 700}
DOWNLOAD_HANDLERS = {"file": None, "ftp": None, "s3": None, "data": None}
EXTENSIONS = {"searchbot.cli.extensions.progress.Progress": 0}
