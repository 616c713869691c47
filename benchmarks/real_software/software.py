"""What the benchmark needs to know of a program that makes a site."""

import shlex
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from benchmarks.real_software.articles import Article

HERE = Path(__file__).parent


class Software(ABC):
    """Builds a site into a folder. What the site changes while it runs is in `state/` there."""

    name: str
    plain_pages: tuple[str, ...]  # paths that are neither articles nor junk, besides the start page
    listings: str  # a pattern for the paths of category, tag and pager pages
    template_lines: tuple[str, ...]  # words that the software puts on many pages
    says_noindex = False

    @abstractmethod
    def build(self, folder: Path, articles: Sequence[Article]) -> None: ...

    @abstractmethod
    def path(self, article: Article) -> str: ...

    def document_root(self, folder: Path) -> Path:
        return folder / "public"

    def services(self, state: Path) -> AbstractContextManager[object]:
        """Runs what the site needs besides a web server."""
        return nullcontext()


def run(*command: str | Path, **options: Any) -> str:
    """A command that fails ends the benchmark."""
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        output = (done.stdout + done.stderr)[-4000:]
        raise SystemExit(f"{shlex.join(map(str, command))} exited with {done.returncode}:\n{output}")
    return done.stdout


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
