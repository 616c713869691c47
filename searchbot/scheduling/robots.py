"""Fetching robots.txt. Scrapy's own middleware allows everything when that fails; RFC 9309 allows nothing."""

import asyncio
import logging

from scrapy import Request
from scrapy.crawler import Crawler

from searchbot.crawl.pace import MAX_PAUSE
from searchbot.rules.robots_txt import RobotsTxt
from searchbot.rules.scope import Scope
from searchbot.rules.urls import resolve
from searchbot.scheduling.answers import REDIRECTS, describe_error, header, is_transient, seconds_before_retry

logger = logging.getLogger(__name__)

MAX_ROBOTS_REDIRECTS = 5
MAX_ROBOTS_DOWNLOAD = 50_000_000


async def fetch_robots(crawler: Crawler, origin: str, scope: Scope) -> RobotsTxt | str:
    """The rules, or why they cannot be had."""
    url, attempts, redirects = f"{origin}/robots.txt", 0, 0
    while True:
        response = None
        try:
            response = await crawler.engine.download_async(Request(url, meta={"download_maxsize": MAX_ROBOTS_DOWNLOAD}))
        except Exception as error:  # whatever went wrong, the rules are unknown
            failure = describe_error(error)
        else:
            target = resolve(header(response, "Location"), url) if response.status in REDIRECTS else None
            if target and target in scope and redirects < MAX_ROBOTS_REDIRECTS:
                url, redirects = target, redirects + 1
                continue
            if target and target not in scope:
                logger.warning("%s redirects to a site outside the profile, and counts as empty.", url)
            if not is_transient(response.status):
                return RobotsTxt.from_bytes(response.body if 200 <= response.status < 300 else b"")
            failure = f"HTTP {response.status}"
        attempts += 1
        seconds = seconds_before_retry(response, attempts)
        if attempts > crawler.settings.getint("RETRY_TIMES") or seconds > MAX_PAUSE:
            return f"{failure} (for robots.txt)"
        await asyncio.sleep(seconds)
