"""Site changes, wrong answers, rule edits, kills and engine faults, mixed by a seed.

No run costs a live page its text, and the last one ends with the index of a clean crawl.
"""

import os
import random
import time
from email.utils import formatdate, parsedate_to_datetime

import psutil
import pytest

from tests.support.project import Project, path_of, wait_until
from tests.support.site import Reply, page, prose, redirect

SEEDS = range(int(os.environ.get("SEARCHBOT_TEST_SEEDS", 2)))
ROUNDS = 8
SECTIONS = ["news", "docs", "shop"]
PATHS = [f"/{section}/{n}" for section in SECTIONS for n in range(8)]
EDITS = {
    "url_filter": ["", "-/shop/", "-/docs/$", "-/[12]$"],
    "routes": ["", "/news/->@_news", "/docs/->@_news\n/[0-3]$->@_low"],
    "categories": ["", "/(news|docs)/->Section->$1", "/(\\d)$->Number->$1"],
    "meta": ["", "author->Author"],
    "ignore": [[], [{"css": "i"}], [{"begin": "<b>", "end": "</b>", "url": "/news/"}]],
    "max_depth": [None, None, 1, 2],
}
OPTIONS = ("-s", "SEARCHBOT_INDEX_PATIENCE=0.3", "-s", "RETRY_TIMES=0", "-s", "SEARCHBOT_INDEX_AFTER=0")


def random_page(rng, path):
    """Few texts, so that duplicates come and go.

    A page that the site stops linking to stays, though a clean crawl cannot find it. So hubs link to every page,
    and no canonical link leads out of its hub's section.
    """
    n = rng.randrange(6)
    head = rng.choice(
        [
            "",
            f'<meta name="author" content="Desk {rng.randrange(3)}">',
            f'<link rel="canonical" href="{path[:-1]}{rng.randrange(8)}">',
            '<meta name="robots" content="noindex">',
        ]
    )
    text = f"Text{n} about things{n} <i>aside{rng.randrange(2)}</i> <b>bold</b>"
    return rng.choices([page(f"Title {n}", text, head=head), 404, redirect("/")], [8, 1, 1])[0]


class Manual:
    """Pages that stay live through every edit. Their server compares dates, and some need the login."""

    def __init__(self, rng):
        self._rng = rng
        self.versions = {f"/manual/{name}.html": 5 for name in "abcdefgh"}
        self.private = list(self.versions)[::3]
        self.without_login = 404

    def change(self):
        """A page is rewritten, or rolled back to an older file."""
        for path in self._rng.sample(list(self.versions), 3):
            self.versions[path] += self._rng.choice([1, -1])

    def answer(self, hit):
        if hit.path in self.private and hit.headers.get("authorization") != "Bearer valid":
            return self.without_login
        version, since = self.versions[hit.path], hit.headers.get("if-modified-since")
        if since and parsedate_to_datetime(since).timestamp() >= (20 + version) * 86400:
            return 304
        dated = {"Last-Modified": formatdate((20 + version) * 86400, usegmt=True)}
        return Reply(body=page(hit.path, prose(f"{hit.path} {version}")), headers=dated)

    def lost_from(self, project):
        texts = {path_of(document["url"]): document["content"] for document in project.documents()}
        return [path for path in self.versions if texts.get(path) not in {prose(f"{path} {n}") for n in range(-9, 19)}]


def error_page(rng):
    newer = {"Last-Modified": formatdate(usegmt=True)}
    return rng.choice(
        [
            lambda hit: page("Moment bitte", f"Ihr Browser wird geprüft. Anfrage {time.time_ns():x}"),
            lambda hit: f"<b>Fatal error</b>: no database in /var/www{hit.path} on line 3",
            Reply(body=page("Back soon", "We are moving."), headers=newer),
            redirect("/manual/closed", 302),
            403,
            503,
        ]
    )


def answer_wrongly(rng, project, site, manual):
    """Returns whether the site does."""
    fault = rng.choice(["everywhere", "section", "login", None, None])
    if fault == "login":
        manual.without_login = rng.choice([404, redirect("/"), page("Members only", "Sign in to read on.")])
        project.configure(auth={"token": "expired"})
    elif fault:
        prefix, error = "/" if fault == "everywhere" else "/manual/", error_page(rng)
        site.pages = {path: reply for path, reply in site.pages.items() if not path.startswith(prefix)}
        site.fallback = lambda hit: (error(hit) if callable(error) else error) if hit.path.startswith(prefix) else 404
    return bool(fault)


def disturbed_run(rng, project, site, manual, proxy):
    fault = rng.choice(["kill", "interrupt", "kill worker", "engine", "outage", "none", "none"])
    urls = [f"--url={path}" for path in rng.sample(list(manual.versions), 2)]
    command, *switches = rng.choice([["crawl"], ["crawl"], ["crawl", "--due"], ["crawl", *urls], ["apply"]])
    pages, site.hits = dict(site.pages), []
    if fault == "outage":
        site.pages |= dict.fromkeys(rng.sample(list(pages), 10), 500)
    if not answer_wrongly(rng, project, site, manual):
        switches += ["--allow-deletions"] * rng.randrange(2)
    with project.spawn("searchbot", command, project.name, *switches, *OPTIONS) as process:
        process.stderr.readline()
        requests = rng.randrange(len(pages) + 5)
        wait_until(lambda: command == "apply" or len(site.hits) >= requests or process.poll() is not None)
        time.sleep(rng.random() ** 2 * 0.5)
        if process.poll() is not None:
            pass
        elif fault == "kill":
            process.kill()
        elif fault == "interrupt":
            process.terminate()
        elif fault == "kill worker":
            for worker in psutil.Process(process.pid).children():
                worker.kill()
        elif fault == "engine" and proxy:
            proxy.down, proxy.throttle_items = rng.random() < 0.5, rng.randrange(20)
        assert "Traceback" not in process.communicate()[1]
    site.pages, site.fallback = pages, 404
    project.configure(auth={"token": "valid"})
    if proxy:
        proxy.down, proxy.throttle_items = False, 0


def comparable(project):
    return [document | {"indexed_at": None} for document in project.documents()]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_run_loses_a_live_page_and_the_last_gives_a_clean_index(serve, any_project, request, tmp_path, seed):
    project = any_project
    rng = random.Random(f"{seed} {bool(project.cluster_url)}")
    hubs = {f"/{name}/": page(name, links=[path for path in PATHS if name in path]) for name in SECTIONS}
    manual = Manual(rng)
    pages = {**hubs, **dict.fromkeys(manual.versions, manual.answer)}
    site = serve({"/": page("Home", links=pages), **pages, **{path: random_page(rng, path) for path in PATHS}})
    proxy = request.getfixturevalue("proxy") if project.cluster_url else None
    settings = {"boilerplate": "off", "auth": {"token": "valid"}, "revisit": [{"min": "0.01s"}]}
    project.configure(site, **settings, delay=0.01, elasticsearch=proxy and {"url": proxy.url}).crawl()
    second = Project(tmp_path / "second", project.name, project.cluster_url)
    second.forks = False
    edits = {}

    for _ in range(ROUNDS):
        site.pages |= {path: random_page(rng, path) for path in rng.sample(PATHS, rng.randrange(10))}
        manual.change()
        edits |= {key: rng.choice(EDITS[key]) for key in rng.sample(list(EDITS), rng.randrange(3))}
        if proxy and rng.random() < 0.25:
            trial = {"url_filter": "-/manual/[ab]", "ignore": [{"css": "p", "url": "/manual/[cd]"}]}
            second.configure(site, **settings, **trial).command("crawl", *OPTIONS, code=None)
            project.command(rng.choice(["crawl", "apply"]), *OPTIONS, code=None)
            assert manual.lost_from(project) == []
        disturbed_run(rng, project.configure(**edits), site, manual, proxy)
        assert manual.lost_from(project) == []
    # After a week, dates alone are no longer trusted.
    project.set_clock(8 * 86400).command("crawl", "--allow-deletions")

    clean = Project(tmp_path / "clean", project.name).configure(site, **settings, **edits)
    clean.forks = False
    clean.crawl()
    assert comparable(project) == comparable(clean)
