"""Whether two crawls of a folder indexed the same pages."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

EXAMPLES = 5


def require_same_pages(folder: Path, recipe_urls: set[str], searchbot_urls: set[str]) -> None:
    """searchbot keeps one of several identical pages, so it may lack a URL if it has another with the same bytes."""
    if not recipe_urls:
        raise SystemExit(f"The recipe indexed nothing of {folder}.")
    if extra := searchbot_urls - recipe_urls:
        raise SystemExit(f"Only searchbot indexed {_describe(extra)}")
    kept = {_body(folder, url) for url in searchbot_urls}
    if lost := {url for url in recipe_urls - searchbot_urls if _body(folder, url) not in kept}:
        raise SystemExit(f"Only the recipe indexed {_describe(lost)}")


def _body(folder: Path, url: str) -> bytes:
    file = folder / unquote(urlsplit(url).path).lstrip("/")
    return (file / "index.html" if file.is_dir() else file).read_bytes()


def _describe(urls: set[str]) -> str:
    return f"{len(urls)} of the pages, such as: {' '.join(sorted(urls)[:EXAMPLES])}"
