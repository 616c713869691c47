"""Whether two crawls of a folder got the same pages."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

EXAMPLES = 5


def require_same_pages(folder: Path, rival: str, rival_urls: set[str], searchbot_urls: set[str]) -> None:
    """searchbot keeps one of several identical pages, so it may lack a URL if it has another with the same bytes."""
    if not rival_urls:
        raise SystemExit(f"No page of {folder} reached {rival}.")
    if extra := searchbot_urls - rival_urls:
        raise SystemExit(f"Unlike {rival}, searchbot got {_describe(extra)}")
    kept = {_body(folder, url) for url in searchbot_urls}
    if lost := {url for url in rival_urls - searchbot_urls if _body(folder, url) not in kept}:
        raise SystemExit(f"Only {rival} got {_describe(lost)}")


def _body(folder: Path, url: str) -> bytes:
    file = folder / unquote(urlsplit(url).path).lstrip("/")
    return (file / "index.html" if file.is_dir() else file).read_bytes()


def _describe(urls: set[str]) -> str:
    return f"{len(urls)} of the pages, such as: {' '.join(sorted(urls)[:EXAMPLES])}"
