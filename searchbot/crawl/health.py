"""Whether failing requests are the fault of their URLs or of the whole site.

After a few failures, a URL that is known to be healthy is asked for again as a probe. If it answers, the site is well
and the failures do not slow it down. If not, only probes are sent until one is answered or the site is abandoned.
"""

import re

from searchbot.ledger.urls import UrlRecord
from searchbot.rules.urls.addresses import path_of

FAILURES_OF_A_SECTION = 3  # in a row, before its other URLs wait at the back
FAILURES_BEFORE_PROBE = 3  # in a row
SECONDS_BEFORE_PROBE = 5.0  # that failures have cost, in a row or not
FAILURES_BETWEEN_PROBES = 16  # while the site is well
MAX_FAILED_RETRIES = 25  # in a row, while the site is well

_MAX_SECTIONS = 10_000
_NUMBER = re.compile(r"\d+")


class Health:
    """The recent failures of one site, and what its probes have shown."""

    def __init__(self) -> None:
        self.failures = 0  # in a row, not counting probes
        self.site_failures = 0  # those of them that count against the site, as no probe showed it to be well
        self.failed_probes = 0  # in a row
        self.is_well = False  # a probe was answered, though the requests around it fail
        self._failed_retries = 0
        self._unprobed_failures = 0
        self._unprobed_seconds = 0.0
        self._probe_backoff = 1  # a site that fails its probes gets fewer
        self._first_healthy: UrlRecord | None = None
        self._last_healthy: UrlRecord | None = None
        self._sections: dict[str, int] = {}  # their failures in a row

    @property
    def wants_probe(self) -> bool:
        failures = FAILURES_BETWEEN_PROBES if self.is_well else FAILURES_BEFORE_PROBE * self._probe_backoff
        is_costly = self._unprobed_seconds > SECONDS_BEFORE_PROBE * self._probe_backoff
        return bool(self.failed_probes) or self._unprobed_failures >= failures or is_costly

    @property
    def healthy_url(self) -> UrlRecord | None:
        """The URL to probe. The latest is most like those that fail, but may be broken too, so the first alternates."""
        return self._first_healthy if self.failed_probes % 2 else self._last_healthy

    @property
    def retries_are_futile(self) -> bool:
        return self.is_well and self._failed_retries >= MAX_FAILED_RETRIES

    def is_in_failing_section(self, url: str) -> bool:
        failures = self._sections
        return bool(failures) and any(failures.get(name, 0) >= FAILURES_OF_A_SECTION for name in _sections_of(url))

    def note_healthy(self, record: UrlRecord) -> None:
        self._first_healthy, self._last_healthy = self._first_healthy or record, record

    def note_answer(self, url: str) -> None:
        self.failures = self.site_failures = self._failed_retries = self._unprobed_failures = 0
        self.is_well = False
        for name in _sections_of(url) if self._sections else ():
            self._sections.pop(name, None)

    def note_failure(self, url: str, *, was_retry: bool, blames_site: bool) -> None:
        self.failures += 1
        self._failed_retries += was_retry
        self.site_failures += blames_site or not self.is_well
        self._unprobed_failures += not blames_site
        if len(self._sections) > _MAX_SECTIONS:
            self._sections.clear()
        for name in _sections_of(url):
            self._sections[name] = self._sections.get(name, 0) + 1

    def note_cost(self, seconds: float) -> None:
        self._unprobed_seconds += seconds

    def note_probe(self, record: UrlRecord, *, answered: bool) -> None:
        """An answer after a failed probe shows only that waiting helped."""
        self.is_well = answered and not self.failed_probes
        if self.is_well:
            self.site_failures, self._probe_backoff = 0, 1
        elif not self.failed_probes:
            self._probe_backoff *= 2
        if answered:
            self._last_healthy = record
        self.failed_probes = 0 if answered else self.failed_probes + 1
        self.skip_probe()

    def skip_probe(self) -> None:
        self._unprobed_failures, self._unprobed_seconds = 0, 0.0


def _sections_of(url: str) -> set[str]:
    """The folders that it is in, and the paths that differ from its own only in numbers."""
    path = path_of(url)
    return {_NUMBER.sub("0", path) + "?" * ("?" in url), *(path[: at.end()] for at in re.finditer("(?<=.)/", path))}
