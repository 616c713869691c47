"""A profile that lasts for one measurement."""

import json
import secrets
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.measure import SEARCHBOT, Measurement, measure
from searchbot.backends.connection import Connection
from searchbot.backends.elastic.client import open_client
from searchbot.ledger.sqlite import FILE_NAME as LEDGER_FILE

CONCURRENCY = 16
# Crawlers differ in which other files they would fetch and read, so all of them get the pages only.
PAGE_LINK = r"(\.html|/)(#|$)"


@dataclass(frozen=True)
class Profile:
    folder: Path

    @property
    def name(self) -> str:
        """Also the name of its index."""
        return self.folder.name

    def prepend(self, mapping_file: str, lines: Sequence[str]) -> None:
        file = self.folder / mapping_file
        file.write_text("".join(f"{line}\n" for line in lines) + (file.read_text() if file.exists() else ""))

    def follow_pages_only(self) -> None:
        self.prepend("regex-urlfilter.txt", [f"+{PAGE_LINK}"])

    def run(self, command: str, *arguments: str) -> Measurement:
        return measure(SEARCHBOT, command, self.folder, *arguments)

    def search(self, query: str = "") -> dict[str, Any]:
        return dict(json.loads(self.run("search", query, "--json", "--limit=0").output))

    def crawl(self, expected_pages: int, each_with: str = "") -> Measurement:
        run = self.run("crawl")
        self.require_searchable(expected_pages, each_with)
        return run

    def require_searchable(self, pages: int, each_with: str = "") -> None:
        if (found := self.search(each_with)["total"]) != pages:
            raise SystemExit(f"Expected {pages:,} pages, but a search for {each_with!r} finds {found:,}.")

    def ledger_bytes(self) -> int:
        state = self.folder.parents[1] / "data" / self.name
        return sum(file.stat().st_size for file in state.glob(f"{LEDGER_FILE}*"))


@contextmanager
def temporary_profile(
    cluster: str | None, *start_urls: str, concurrency: int = CONCURRENCY, ledger: str | None = None
) -> Iterator[Profile]:
    """Without a cluster, it has the embedded back end. Indices that start with its name are deleted afterwards."""
    options: dict[str, Any] = {"start_urls": start_urls, "concurrency": concurrency, "delay": 0}
    if cluster:
        options["elasticsearch"] = {"url": cluster}
    if ledger:
        options["ledger"] = ledger
    with tempfile.TemporaryDirectory(prefix="searchbot-benchmark-") as project:
        profile = Profile(Path(project, "config", f"benchmark_{secrets.token_hex(5)}"))
        profile.folder.mkdir(parents=True)
        (profile.folder / "profile.yml").write_text(json.dumps(options))
        profile.prepend("index-name-mapping.txt", [f".*->{profile.name}"])
        try:
            yield profile
        finally:
            if cluster:
                _delete_indices(cluster, f"{profile.name}_*")


def _delete_indices(cluster: str, pattern: str) -> None:
    with closing(open_client(Connection(cluster))) as engine:
        for index in engine.indices.get_alias(index=pattern):
            engine.indices.delete(index=index)
