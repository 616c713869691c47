"""What a site's robots.txt allows, by RFC 9309."""

from protego import Protego

from searchbot.rules.page_robots import AGENT

MAX_ROBOTS_BYTES = 512_000


class RobotsTxt:
    def __init__(self, text: str = "") -> None:
        self.text = text
        self._parsed = Protego.parse(text)

    @classmethod
    def from_bytes(cls, body: bytes) -> "RobotsTxt":
        return cls(body[:MAX_ROBOTS_BYTES].decode("utf-8-sig", errors="replace"))

    def allows(self, url: str) -> bool:
        return not self.text or self._parsed.can_fetch(url, AGENT)

    @property
    def sitemaps(self) -> list[str]:
        return list(self._parsed.sitemaps)

    @property
    def crawl_delay(self) -> float:
        seconds = self._parsed.crawl_delay(AGENT) or 0
        return seconds if seconds > 0 else 0
