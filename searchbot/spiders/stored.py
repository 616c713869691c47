"""searchbot apply: the same links and the same pipelines as a crawl, over the pages in the ledger."""

from typing import Any

from searchbot.crawl.options import Mode
from searchbot.spiders import site


class StoredSpider(site.SiteSpider):
    """Applies today's rules to the stored pages."""

    name = "stored"

    def __init__(self, *args: Any, dry_run: object = None, **kwargs: Any) -> None:
        self.mode = Mode.DRY_RUN if site.is_yes(dry_run) else Mode.APPLY
        self.runs_users_pipelines = self.mode is Mode.APPLY  # they may have effects of their own
        super().__init__(*args, **kwargs)
