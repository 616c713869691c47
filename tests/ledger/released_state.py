"""What released versions of searchbot stored, as archives in releases/. Never change an archive.

To record a release, run `python -m tests.ledger.released_state VERSION CHECKOUT`, with that release in CHECKOUT.

An archive holds the profile's state folder, a dump of its schema in PostgreSQL, and the requests that filled its
indices. Those are sent again, since the cluster does not give back the fields that it only indexes.
"""

import errno
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psycopg

from tests.support.faulty_proxy import FaultyProxy, Request
from tests.support.opensearch import running_opensearch
from tests.support.postgresql import running_postgresql, server_program
from tests.support.project import Project, wait_until
from tests.support.site import Site, page, prose, redirect

ARCHIVES = Path(__file__).with_name("releases")
# Document ids and digests depend on the profile's name and the site's address, so neither can vary.
PROFILE = "released"
PORT = 24817

GONE, NOINDEX, EMPTY, COLLAPSED = ([f"/{folder}/{n}" for n in range(6)] for folder in ("news", "staff", "help", "shop"))
TEXTS = {
    "/": "Welcome.",
    "/apples": "Apples keep well in a cool cellar.",
    "/beans": "Beans climb. Grüße aus 東京.",
    **{path: prose(path) for path in (*GONE, *NOINDEX, *EMPTY, *COLLAPSED)},
}
GUIDE = """<title>Guide</title><h1>Guide</h1><h2 id="start">Starting</h2><p>Press the green button.</p>
    <h2 id="part">Splitting</h2><p>Cut along the dotted line.</p>"""


def title_of(path):
    return " ".join(path.split("/")).strip().title() or "Home"


def healthy_pages():
    pages = {path: page(title_of(path), text) for path, text in TEXTS.items()}
    pages["/"] = page("Home", TEXTS["/"], [*TEXTS, "/apples-copy", "/moved", "/broken"])
    pages["/beans"] = page("Beans", TEXTS["/beans"], head='<meta name="author" content="Smith">')
    return pages | {"/apples-copy": pages["/apples"], "/moved": redirect("/beans")}


def outage_pages():
    noindex = '<meta name="robots" content="noindex">'
    return (
        healthy_pages()
        | dict.fromkeys(GONE, 404)
        | {path: page(title_of(path), TEXTS[path], head=noindex) for path in NOINDEX}
        | dict.fromkeys(EMPTY, page(""))
        | dict.fromkeys(COLLAPSED, page("Maintenance", "We will be back soon."))
    )


class _SiteAtFixedPort(Site):
    def start(self):
        self._address = ("127.0.0.1", PORT)
        wait_until(self._could_bind, seconds=600)

    def _could_bind(self):
        try:
            super().start()
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            return False
        return True


@contextmanager
def released_site():
    """Whoever has the port also has the profile's name in the cluster. Parallel tests wait for it."""
    site = _SiteAtFixedPort(healthy_pages())
    try:
        yield site
    finally:
        site.stop()


def released_project(folder, site, cluster_url=None, postgresql_url=None):
    project = Project(folder, PROFILE, cluster_url).configure(site, meta="author->Author", routes="/shop/->@-shop")
    return project.configure(ledger=postgresql_url) if postgresql_url else project


def restore(name, project):
    """Into the stores that the project names."""
    shutil.unpack_archive(ARCHIVES / f"{name}.zip", project.state)
    uuids = {}
    if (file := project.state / "cluster.json").exists():
        recorded = json.loads(file.read_text())
        with FaultyProxy(project.cluster_url) as cluster:
            for method, path, body in recorded["requests"]:
                status, answer = _send(cluster, method, path, body)
                assert (status, bool(answer.get("errors"))) == (200, False), answer
            _send(cluster, "POST", f"/{PROFILE}*/_refresh")
            uuids = {recorded["uuids"][index]: uuid for index, uuid in _uuids(cluster).items()}
    # The ledger knows each index by its UUID, and would take one with another for a replacement.
    corrections = [f"UPDATE facts SET value = replace(value, '{old}', '{new}')" for old, new in uuids.items()]
    if (file := project.state / "postgresql.sql").exists():
        with psycopg.connect(project.options["ledger"]) as database:
            database.execute(file.read_bytes())
            database.execute(";".join([f"SET search_path = searchbot_{PROFILE}", *corrections]))
    else:
        with closing(sqlite3.connect(project.state / "ledger.sqlite")) as database:
            database.executescript(";".join(corrections))


def remove(project):
    """From the servers, which outlive a test."""
    if project.cluster_url:
        with FaultyProxy(project.cluster_url) as cluster:
            for index in _uuids(cluster):
                _send(cluster, "DELETE", f"/{index}")
    if url := project.options.get("ledger"):
        with psycopg.connect(url) as database:
            database.execute(f"DROP SCHEMA IF EXISTS searchbot_{PROFILE} CASCADE")


def _send(cluster, method, path, body=""):
    media_type = "application/x-ndjson" if "_bulk" in path else "application/json"
    return cluster.forward(Request(method, path, {"content-type": media_type}, body.encode()))


def _uuids(cluster):
    _, indices = _send(cluster, "GET", f"/{PROFILE}_searchbot_*,{PROFILE}-shop_searchbot_*/_settings")
    return {index: details["settings"]["index"]["uuid"] for index, details in indices.items()}


def _record(name, checkout, cluster_url=None, postgresql_url=None, *, held=False, pages=None):
    with ExitStack() as stack:
        site, folder = stack.enter_context(released_site()), stack.enter_context(tempfile.TemporaryDirectory())
        cluster = cluster_url and stack.enter_context(FaultyProxy(cluster_url))
        project = released_project(Path(folder), site, cluster and cluster.url, postgresql_url)
        stack.callback(remove, project)
        project.environment["PYTHONPATH"] = checkout
        assert checkout in project.run("python", "-c", "import searchbot; print(searchbot.__file__)").stdout
        site.pages = pages or site.pages
        project.crawl()
        if held:
            site.pages = outage_pages()
            assert "--allow-deletions" in project.crawl(code=None).stderr
        project.state.mkdir(parents=True, exist_ok=True)
        if cluster:
            recorded = {"uuids": _uuids(cluster), "requests": _writes(cluster.requests)}
            (project.state / "cluster.json").write_text(json.dumps(recorded))
        if postgresql_url:
            (project.state / "postgresql.sql").write_text(_dump(postgresql_url), encoding="utf-8")
        (project.state / "live.sqlite").unlink(missing_ok=True)  # it names the machine
        shutil.make_archive(str(ARCHIVES / name), "zip", project.state)


def _writes(requests):
    """Those that create an index, change its aliases or fill it."""
    return [
        (one.method, one.path, one.body.decode())
        for one in requests
        if one.status == 200
        and (one.is_bulk or one.path.startswith("/_aliases") or (one.method == "PUT" and PROFILE in one.path))
    ]


def _dump(url):
    options = [f"--schema=searchbot_{PROFILE}", "--exclude-table-data=*.workers", "--inserts", "--no-owner"]
    dump = subprocess.run([server_program("pg_dump"), *options, url], check=True, capture_output=True, encoding="utf-8")
    return re.sub(r"(?m)^(--|\\|SET ).*\n", "", dump.stdout)  # for psql, or for one version of the server


def _record_release(version, checkout):
    with running_opensearch() as cluster_url, running_postgresql() as postgresql:
        _record(f"{version}-embedded", checkout)
        _record(f"{version}-elasticsearch", checkout, cluster_url)
        if version != "0.1.0":
            _record(f"{version}-postgresql", checkout, cluster_url, postgresql.url)
            _record(f"{version}-embedded-held", checkout, held=True)
            _record(f"{version}-postgresql-held", checkout, cluster_url, postgresql.url, held=True)
            _record(f"{version}-embedded-guide", checkout, pages={"/": GUIDE})
            _record(f"{version}-elasticsearch-guide", checkout, cluster_url, pages={"/": GUIDE})


if __name__ == "__main__":
    _record_release(sys.argv[1], str(Path(sys.argv[2]).resolve()))
