"""Seeded sites whose pages have about 5 KB of text and 50 links."""

import json
import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.generated_text import LAST_WORD, SEED, Prose

SECTIONS = 10
RELATED_LINKS = 40  # the menu has one more for each section
PARAGRAPHS = 8

PAGE = """<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>{title}</title><meta name="author" content="Desk {desk}"></head>
<body>
{body}
</body>
</html>
"""
BODY = """<nav>{menu}</nav>
<main>
<h1>{title}</h1>
{text}
</main>
<aside><h2>Related</h2><ul>{related}</ul></aside>
<footer>A generated site.</footer>"""
SHELL = """<div id="root"></div>
<script>
fetch("/{data}").then(answer => answer.json()).then(body => document.getElementById("root").innerHTML = body)
</script>"""


@contextmanager
def generated(write: Callable[[Path, int], None], count: int) -> Iterator[Path]:
    """Yield a temporary folder that `write` has filled."""
    with tempfile.TemporaryDirectory(prefix="searchbot-benchmark-") as folder:
        write(Path(folder), count)
        yield Path(folder)


def write_site(folder: Path, pages: int) -> None:
    for number, (file, title, body) in enumerate(_pages(folder, pages)):
        file.write_text(PAGE.format(title=title, desk=number % 20, body=body))


def write_scripted_site(folder: Path, pages: int) -> None:
    """Each page is an empty shell that fetches its text and links."""
    for number, (file, title, body) in enumerate(_pages(folder, pages)):
        data = file.with_suffix(".json")
        data.write_text(json.dumps(body.replace("</p>\n</main>", f" {LAST_WORD}</p>\n</main>")))
        file.write_text(PAGE.format(title=title, desk=number % 20, body=SHELL.format(data=data.relative_to(folder))))


def _pages(folder: Path, pages: int) -> Iterator[tuple[Path, str, str]]:
    """Each page's file, title and body. The number in the title keeps every text distinct."""
    chance = random.Random(SEED)
    prose = Prose(pages)
    paths = ["/", *(f"/section-{number % SECTIONS}/page-{number}.html" for number in range(1, pages))]
    menu = " ".join(f'<a href="{paths[number % pages]}">Section {number}</a>' for number in range(SECTIONS))
    for section in range(SECTIONS):
        (folder / f"section-{section}").mkdir(parents=True, exist_ok=True)
    for number, path in enumerate(paths):
        # The first two links form a tree, so every page can be reached.
        targets = [paths[(2 * number + 1) % pages], paths[(2 * number + 2) % pages]]
        targets += chance.choices(paths, k=RELATED_LINKS - len(targets))
        links = zip(targets, prose.labels(RELATED_LINKS), strict=True)
        title = f"{prose.phrase(4)} {number}"
        body = BODY.format(
            title=title,
            menu=menu,
            text="\n".join(prose.paragraph() for _ in range(PARAGRAPHS)),
            related="".join(f'<li><a href="{target}">{label}</a></li>' for target, label in links),
        )
        yield folder / (path[1:] or "index.html"), title, body
