"""Debian's MediaWiki with its default skin, on SQLite."""

import os
import secrets
from collections.abc import Iterator, Sequence
from datetime import datetime
from html import escape
from pathlib import Path

from benchmarks.real_software.articles import ABOUT, CONTACT, FIRST_DAY, SITE_NAME, Article, by_category
from benchmarks.real_software.server import PHP
from benchmarks.real_software.software import Software, run

PROGRAM = Path("/usr/share/mediawiki")
SETTINGS = """
$wgServer = 'http://' . ($_SERVER['HTTP_HOST'] ?? '127.0.0.1');
$wgSQLiteDataDir = __DIR__ . '/data';
$wgObjectCaches[CACHE_DB]['server']['dbDirectory'] = $wgSQLiteDataDir;
$wgCacheDirectory = __DIR__ . '/cache';
$wgLocalisationCacheConf = ['class' => LocalisationCache::class, 'store' => 'array'] + $wgLocalisationCacheConf;
unset($wgLocalisationCacheConf['storeServer']);
$wgMainCacheType = CACHE_ACCEL;
$wgParserCacheType = CACHE_DB;
$wgEnableSidebarCache = true;
$wgUsePathInfo = true;
$wgArticlePath = '/index.php/$1';
$wgJobRunRate = 0;
$wgPingback = $wgUseInstantCommons = $wgEnableEmail = false;
"""


class MediaWiki(Software):
    """Readers find the articles through categories, which also stand in for tags."""

    name = "mediawiki"
    plain_pages = ("/index.php/Main_Page", "/index.php/About", "/index.php/Contact")
    listings = r"^/index\.php/Category:[^?]*$"
    template_lines = (f"From {SITE_NAME}", "Jump to navigation", "Jump to search", "[edit]", "Retrieved from")

    def path(self, article: Article) -> str:
        return f"/index.php/{article.title.replace(' ', '_')}"

    def document_root(self, folder: Path) -> Path:
        return PROGRAM

    def build(self, folder: Path, articles: Sequence[Article]) -> None:
        state = folder / "state"
        settings, dump = state / "LocalSettings.php", folder / "dump.xml"
        environment = os.environ | {"MW_CONFIG_FILE": str(settings)}

        def maintain(script: str, *arguments: str | Path) -> None:
            run(*PHP, PROGRAM / "maintenance" / script, *arguments, env=environment)

        options = [
            "--dbtype=sqlite",
            f"--dbpath={state}/data",
            f"--confpath={state}",
            "--scriptpath=",
            "--skins=Vector",
        ]
        maintain(
            "install.php", *options, "--server=http://127.0.0.1", f"--pass={secrets.token_hex()}", SITE_NAME, "Admin"
        )
        settings.write_text(settings.read_text().replace(f"'{state}/data'", "__DIR__ . '/data'") + SETTINGS)
        dump.write_text(f'<mediawiki version="0.11" xml:lang="en">{"".join(_pages(articles))}</mediawiki>')
        maintain("importDump.php", dump)
        maintain("runJobs.php")


def _pages(articles: Sequence[Article]) -> Iterator[str]:
    categories = "".join(f"* [[:Category:{name}|{name}]]\n" for name in by_category(articles))
    # An import replaces the installer's main page only with a newer revision.
    yield _page("Main Page", {datetime(2037, 1, 1): f"Welcome. See [[About]] and [[Contact]].\n{categories}"})
    yield _page("About", {FIRST_DAY: ABOUT})
    yield _page("Contact", {FIRST_DAY: CONTACT})
    for name in {name for article in articles for name in (article.category, *article.tags)}:
        yield _page(f"Category:{name.capitalize()}", {FIRST_DAY: f"Articles on the subject: {name}."})
    for article in articles:
        end = "== See also ==\n" + "".join(f"* [[{articles[other].title}]]\n" for other in article.related)
        end += "".join(f"[[Category:{name}]]" for name in (article.category, *article.tags))
        texts = {date: article.text("{}", "== {} ==", number) + end for number, date in enumerate(article.dates)}
        yield _page(article.title, texts)


def _page(title: str, texts: dict[datetime, str]) -> str:
    revisions = "".join(
        f"<revision><timestamp>{date:%Y-%m-%dT%H:%M:%SZ}</timestamp><contributor><username>Admin</username>"
        f"</contributor><model>wikitext</model><format>text/x-wiki</format><text>{escape(text)}</text></revision>"
        for date, text in texts.items()
    )
    return f"<page><title>{title}</title>{revisions}</page>"
