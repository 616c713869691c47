"""How fast one site may be asked."""

from datetime import UTC, datetime

from searchbot.extract.dates import timestamp

MAX_AUTO_DELAY = 10.0
MAX_PAUSE = 300.0  # a site that asks for more is left for the next crawl


class Throttle:
    """Limits the concurrency and rate of one site's requests. Times are seconds on any steady clock."""

    def __init__(self, concurrency: int, delay: float | None) -> None:
        """No delay means auto: requests are spread over the time that the site takes to answer."""
        self.active = 0
        self.backoff = 0.0  # the time between requests that signs of overload call for
        self._crawl_delay = 0.0
        self._concurrency = concurrency
        self._delay = delay
        self._latency = 0.0
        self._backoff_decay = 0.5  # each good answer multiplies the backoff by this
        self._last_start = self._last_sent = float("-inf")
        self._paused_until = self._held_until = float("-inf")

    @property
    def is_full(self) -> bool:
        """Without a delay, a few requests wait in Scrapy's slot, which sends one the moment that another ends."""
        waiting = self._concurrency // 4 if self._delay == 0 and not self._crawl_delay else 0
        return self.active >= self._concurrency + waiting

    @property
    def has_sent(self) -> bool:
        return self._last_sent > float("-inf")

    @property
    def gap(self) -> float:
        """The least time between two requests that the user or the site asked for."""
        return max(self._delay or 0, self._crawl_delay)

    def seconds_paused(self, now: float) -> float:
        return max(self._paused_until - now, self._held_until - now, 0)

    def seconds_to_wait(self, now: float) -> float:
        auto = min(max(self._latency / self._concurrency, self.backoff), MAX_AUTO_DELAY) if self._delay is None else 0
        return max(self._last_start + max(auto, self.gap) - now, self.seconds_until_sending(now))

    def seconds_until_sending(self, now: float) -> float:
        return max(self.seconds_until_probing(now), self._held_until - now)

    def seconds_until_probing(self, now: float) -> float:
        return max(self._last_sent + self.gap, self._paused_until) - now

    def note_sent(self, now: float) -> None:
        self._last_sent = now

    def start(self, now: float) -> None:
        self.active += 1
        self._last_start = now

    def cancel(self) -> None:
        self.active -= 1

    def finish(self, latency: float | None, *, overloaded: bool = False) -> None:
        self.active -= 1
        if latency is not None:
            self._latency += (latency - self._latency) / 4
        self.backoff = (
            min(max(self.backoff * 1.5, 0.05), MAX_AUTO_DELAY) if overloaded else self.backoff * self._backoff_decay
        )

    def recover_slowly(self) -> None:
        """For a site that has failed as a whole."""
        self._backoff_decay = 0.95

    def keep_crawl_delay(self, now: float, seconds: float) -> None:
        self._crawl_delay = max(self._crawl_delay, seconds)
        self.pause(now, seconds)

    def pause(self, now: float, seconds: float) -> None:
        self._paused_until = max(self._paused_until, now + seconds)

    def hold(self, now: float, seconds: float) -> None:
        """A pause that ends early if a probe shows that the site is well."""
        self._held_until = max(self._held_until, now + min(seconds, MAX_PAUSE))

    def forget_failures(self) -> None:
        self.backoff, self._held_until = 0.0, float("-inf")


def retry_after_seconds(header: str) -> float | None:
    if (text := header.strip()).isascii() and text.isdigit():
        return float(text)
    moment = timestamp(text)
    return (datetime.fromisoformat(moment) - datetime.now(UTC)).total_seconds() if moment else None
