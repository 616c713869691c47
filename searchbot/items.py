"""What the spider hands to the pipelines. RoutePipeline turns it into a document, which is a plain dict."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple

from scrapy.exceptions import DropItem

from searchbot.crawl.intake import Intake
from searchbot.extract.result import Extracted
from searchbot.indexing.processor import PageProcessor, ReadPage
from searchbot.indexing.store import DocumentStore
from searchbot.indexing.templates.provisional import ProvisionalTemplates
from searchbot.ledger.responses import Head
from searchbot.ledger.urls import UrlRecord


class Stages(NamedTuple):
    """What does the work of each of the three pipelines. A worker makes them anew each time that it joins a crawl."""

    intake: Intake
    processor: PageProcessor
    store: DocumentStore
    first_templates: ProvisionalTemplates


@dataclass
class Page:
    """One URL's answer. Without a head it stands for the version in the ledger."""

    record: UrlRecord
    stages: Stages = field(repr=False)
    head: Head | None = None
    body: bytes | None = field(default=None, repr=False)
    read: ReadPage | None = field(default=None, repr=False)
    cleaned: Extracted | None = field(default=None, repr=False)  # without its site's template
    input_digest: str = ""  # of all that its document is made from


# Users' pipelines may copy the document or change its URL, so the page travels beside it.
current_page = ContextVar[Page | None]("current_page", default=None)


class NoDocument(DropItem):
    """searchbot's own way to end an item. Any other DropItem is a user's verdict on the page."""
