"""What the spider hands to the pipelines. RoutePipeline turns it into a document, which is a plain dict."""

from dataclasses import dataclass, field

from searchbot.extract.result import Extracted
from searchbot.ledger.responses import Head
from searchbot.ledger.urls import UrlRecord


@dataclass
class Page:
    """Without a body it stands for the version in the ledger."""

    record: UrlRecord
    head: Head | None = None
    body: bytes | None = field(default=None, repr=False)
    extracted: Extracted | None = field(default=None, repr=False)
    input_digest: str = ""  # of all that its document is made from
