"""Debian's DokuWiki with its default template."""

import gzip
import os
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from benchmarks.real_software.articles import ABOUT, CONTACT, FIRST_DAY, SITE_NAME, Article, by_category, grouped
from benchmarks.real_software.software import Software, write

PROGRAM = Path("/usr/share/dokuwiki")
DATA_FOLDERS = ("attic", "cache", "index", "locks", "log", "media", "media_attic", "media_meta", "meta", "pages", "tmp")
SETTINGS = """<?php
$conf['title'] = '{title}';
$conf['savedir'] = dirname(__DIR__) . '/data';
$conf['useacl'] = 1;
$conf['updatecheck'] = $conf['dnslookups'] = 0;
// A page says noindex for some days after an edit. The newest tenth of the articles stays that fresh.
$conf['indexdelay'] = time() - {fresh_since};
"""


class DokuWiki(Software):
    """Categories are namespaces. Tags are pages with lists of links, since DokuWiki has none without a plugin."""

    name = "dokuwiki"
    plain_pages = ("/doku.php", "/doku.php?id=start", "/doku.php?id=about", "/doku.php?id=contact")
    listings = r"^/doku\.php\?id=(tag:\w+|\w+:start)$"
    template_lines = ("skip to content", "Table of Contents", "Trace:", "User Tools", "Last modified:", "Page Tools")
    says_noindex = True

    def path(self, article: Article) -> str:
        return f"/doku.php?id={_id(article)}"

    def document_root(self, folder: Path) -> Path:
        return PROGRAM

    def build(self, folder: Path, articles: Sequence[Article]) -> None:
        conf, data = folder / "state/conf", folder / "state/data"
        for name in DATA_FOLDERS:
            (data / name).mkdir(parents=True)
        fresh_since = sorted(article.dates[-1] for article in articles)[len(articles) * 9 // 10].timestamp() - 1
        write(conf / "local.php", SETTINGS.format(title=SITE_NAME, fresh_since=int(fresh_since)))
        write(conf / "acl.auth.php", "* @ALL 2\n")  # everyone may edit, as in the installer's "open wiki"
        write(conf / "users.auth.php", "")
        categories = {f"{name.lower()}:start": (name, listed) for name, listed in by_category(articles).items()}
        tags = {f"tag:{name}": (name, listed) for name, listed in grouped(articles, lambda one: one.tags).items()}
        menu = "".join(f"  * [[{page}|{name}]]\n" for page, (name, _) in categories.items())
        _save(data, "start", "Welcome", {FIRST_DAY: f"See [[about]] and [[contact]].\n\n{menu}"})
        _save(data, "about", "About", {FIRST_DAY: ABOUT})
        _save(data, "contact", "Contact", {FIRST_DAY: CONTACT})
        for page, (name, listed) in (categories | tags).items():
            _save(data, page, name, {FIRST_DAY: _links(listed)})
        for article in articles:
            end = f"===== See also =====\n\n{_links(articles[other] for other in article.related)}\nTags: "
            end += ", ".join(f"[[tag:{tag}]]" for tag in article.tags)
            texts = {date: article.text("{}", "===== {} =====", edit) + end for edit, date in enumerate(article.dates)}
            _save(data, _id(article), article.title, texts)


def _id(article: Article) -> str:
    return f"{article.category.lower()}:{article.slug}"


def _links(articles: Iterable[Article]) -> str:
    return "".join(f"  * [[{_id(article)}|{article.title}]]\n" for article in articles)


def _save(data: Path, page: str, title: str, texts: dict[datetime, str]) -> None:
    """Writes the files that DokuWiki writes for an edit. Its own function cannot date one in the past."""
    name, changes = page.replace(":", "/"), ""
    for date, body in texts.items():
        text, time = f"====== {title} ======\n\n{body}\n", int(date.timestamp())
        write(current := data / f"pages/{name}.txt", text)
        os.utime(current, (time, time))
        (old := data / f"attic/{name}.{time}.txt.gz").parent.mkdir(exist_ok=True)
        old.write_bytes(gzip.compress(text.encode()))
        changes += f"{time}\t127.0.0.1\t{'E' if changes else 'C'}\t{page}\t\t\t\t{len(text)}\n"
    write(data / f"meta/{name}.changes", changes)
    with (data / "meta/_dokuwiki.changes").open("a") as recent:
        recent.write(changes)
