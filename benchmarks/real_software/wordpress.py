"""Debian's WordPress with the theme Twenty Twenty-One, on a private MariaDB."""

import getpass
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.real_software.articles import ABOUT, CONTACT, SITE_DESCRIPTION, SITE_NAME, Article
from benchmarks.real_software.server import PHP
from benchmarks.real_software.software import HERE, Software, run, write
from tests.support.project import wait_until

PROGRAM = Path("/usr/share/wordpress")
SETTINGS = """<?php
define('DB_HOST', 'localhost:' . getenv('SITE_STATE') . '/socket');
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', 'http://' . $_SERVER['HTTP_HOST']);
define('WP_SITEURL', WP_HOME);
define('WP_DEFAULT_THEME', 'twentytwentyone');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
# Unlike the constant above, this also stops requests to the site itself. Emoji images come from a CDN.
PLUGIN = """<?php
add_filter('pre_http_request', fn() => new WP_Error('offline', 'This site makes no requests.'));
add_filter('pre_wp_mail', '__return_false');
add_filter('emoji_url', fn() => '/emoji/');
add_filter('emoji_svg_url', fn() => '/emoji/');
"""


class WordPress(Software):
    """A blog with dated addresses, a menu, widgets and comments."""

    name = "wordpress"
    plain_pages = ("/about/", "/contact/")
    listings = r"^/(category/|tag/|author/|page/|[\d/]+(page/\d+/)?$)"
    template_lines = (SITE_DESCRIPTION, "Skip to content", "Proudly powered", "Leave a comment", "Recent Posts")

    def path(self, article: Article) -> str:
        return f"/{article.dates[0]:%Y/%m/%d}/{article.slug}/"

    def build(self, folder: Path, articles: Sequence[Article]) -> None:
        # A copy, because Debian's wp-config.php reads its settings only from /etc.
        public, state = self.document_root(folder), folder / "state"
        shutil.copytree(PROGRAM, public, ignore=shutil.ignore_patterns(".htaccess"))
        write(public / "wp-config.php", SETTINGS)
        write(public / "wp-content/mu-plugins/offline.php", PLUGIN)
        content = {
            "name": SITE_NAME,
            "description": SITE_DESCRIPTION,
            "pages": {"About": ABOUT, "Contact": CONTACT},
            "posts": [self._post(article, articles) for article in articles],
        }
        run("mariadb-install-db", *_database_options(state), "--skip-test-db")
        (state / "database/wordpress").mkdir()
        with self.services(state):
            environment = os.environ | {"SITE_STATE": str(state)}
            run(*PHP, HERE / "fill_wordpress.php", public, input=json.dumps(content), env=environment)

    @contextmanager
    def services(self, state: Path) -> Iterator[None]:
        # The path of a socket may have only about 100 bytes.
        with tempfile.TemporaryDirectory() as short:
            socket, link = Path(short, "socket"), state / "socket"
            options = ["--skip-networking", "--skip-grant-tables", f"--socket={socket}", "--query-cache-type=1"]
            command = ["/usr/sbin/mariadbd", *_database_options(state), *options]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as database:
                try:
                    link.symlink_to(socket)
                    wait_until(socket.exists)
                    yield
                finally:
                    database.terminate()
                    link.unlink()

    def _post(self, article: Article, articles: Sequence[Article]) -> dict[str, object]:
        related = (articles[other] for other in article.related)
        links = "".join(f'<li><a href="{self.path(other)}">{other.title}</a></li>' for other in related)
        return {
            "title": article.title,
            "category": article.category,
            "tags": article.tags,
            "revisions": {
                f"{date:%Y-%m-%d %H:%M:%S}": f"{article.text('<p>{}</p>', '<h2>{}</h2>', edit)}<ul>{links}</ul>"
                for edit, date in enumerate(article.dates)
            },
        }


def _database_options(state: Path) -> list[str]:
    return [
        "--no-defaults",
        f"--datadir={state}/database",
        f"--user={getpass.getuser()}",
        "--innodb-log-file-size=8M",
        "--innodb-flush-log-at-trx-commit=0",
    ]
