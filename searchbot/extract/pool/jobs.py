"""What passes between the crawl and a worker: pickles, each behind its length."""

import struct
from typing import NamedTuple

from searchbot.rules.pages.regions import TextRules

LENGTH = struct.Struct("!Q")


class Job(NamedTuple):
    """A response's body and the rules for it, as an extraction process gets them."""

    body: bytes
    content_type: str
    url: str
    rules: TextRules
    role: str
    header_links: str = ""
