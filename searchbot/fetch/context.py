"""What Scrapy's components may ask of the spider. Scrapy builds them itself, and gives them only the crawler."""

from typing import Protocol, cast

from scrapy.crawler import Crawler

from searchbot.crawl.problems import Problems
from searchbot.fetch.scheduling.coordinator import Coordinator
from searchbot.fetch.scheduling.sites import Sites
from searchbot.ledger import Ledger
from searchbot.profile.loader import Profile


class CrawlContext(Protocol):
    """The attributes of searchbot's spider that middleware, handlers and the scheduler use."""

    profile: Profile
    ledger: Ledger
    problems: Problems
    sites: Sites
    coordinator: Coordinator


def context_of(crawler: Crawler) -> CrawlContext:
    return cast(CrawlContext, crawler.spider)
