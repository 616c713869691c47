"""Which of the installed browsers renders."""

import shutil
from collections.abc import Iterator
from pathlib import Path

# Chromium without its user interface. The whole browser builds a window for each page, at four times the cost.
SHELLS_ON_PATH = ("chromium-headless-shell", "chrome-headless-shell")
BROWSERS_ON_PATH = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")


def installed_browser(playwrights_chromium: str, *, headless: bool) -> str:
    shells = [*_shells_beside(Path(playwrights_chromium)), *SHELLS_ON_PATH] if headless else []
    if found := next(filter(None, map(shutil.which, [*shells, playwrights_chromium, *BROWSERS_ON_PATH])), None):
        return found
    raise FileNotFoundError("Chromium was not found")


def is_headless_shell(executable: str | Path) -> bool:
    return Path(executable).name in SHELLS_ON_PATH


def _shells_beside(chromium: Path) -> Iterator[str]:
    """Playwright installs chromium_headless_shell-N beside chromium-N, and tells only the path of the latter."""
    for folder in chromium.parents:
        if folder.name.startswith("chromium-"):
            beside = folder.with_name(folder.name.replace("-", "_headless_shell-", 1))
            yield from map(str, beside.glob("*/chrome-headless-shell"))
