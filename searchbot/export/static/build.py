"""Puts the search page and its index together."""

import html
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from string import Template

from searchbot.backends.opening import vocabulary_of
from searchbot.errors import LedgerError
from searchbot.export.source import ExportedDocument, Source
from searchbot.export.static.folder import Folder
from searchbot.export.static.parts import Parts
from searchbot.export.static.relinking import Relinks, check_relinks, relinked
from searchbot.profile.loader import Setup

PAGE = "index.html"
ASSETS = "searchbot"

_OWN_FILES = Path(__file__).with_name("page")
_SERVED_FILES = Path(__file__).parents[2] / "web" / "static"


def build(source: Source, setup: Setup, path: Path, relinks: Relinks) -> int:
    """Returns the number of pages."""
    folder = Folder(path)
    folder.check(PAGE)  # before the slow part
    check_relinks(relinks, (document.url for document in _open_pages(source)))
    with tempfile.TemporaryDirectory(prefix="searchbot-static-") as temporary:
        draft = Path(temporary, "draft")
        assets = draft / ASSETS
        assets.mkdir(parents=True)
        parts = Parts(Path(temporary, "work"), assets, vocabulary_of(setup))
        for document in _open_pages(source):
            parts.add(document, relinked(document.url, relinks))
        parts.finish()
        if not parts.pages:
            raise LedgerError(f"{setup.name} has no open documents to search. See: searchbot report {setup.reference}")
        for name in ("theme.css", "search.css", "icon.svg"):
            shutil.copyfile(_SERVED_FILES / name, assets / name)
        for name in ("finder.js", "page.js"):
            shutil.copyfile(_OWN_FILES / name, assets / name)
        template = Template((_OWN_FILES / PAGE).read_text(encoding="utf-8"))
        page = template.substitute(title=html.escape(setup.name), assets=ASSETS, parts=parts.count)
        (draft / PAGE).write_text(page, encoding="utf-8")
        folder.replace_with(draft)
    return parts.pages


def _open_pages(source: Source) -> Iterator[ExportedDocument]:
    """Anyone can read the files of a static search."""
    return (document for document in source if not document.fields.get("readers"))
