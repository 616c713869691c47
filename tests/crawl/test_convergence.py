"""Site changes, rule edits, kills and engine faults, mixed by a seed, end with the index of a clean crawl."""

import os
import random
import time

import psutil
import pytest

from tests.support.project import Project, wait_until
from tests.support.site import page, redirect

SEEDS = range(int(os.environ.get("SEARCHBOT_TEST_SEEDS", 2)))
ROUNDS = 6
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


def disturbed_run(rng, project, site, proxy):
    fault = rng.choice(["kill", "kill", "interrupt", "kill worker", "engine", "outage", "none"])
    command = rng.choice(["crawl", "crawl", "apply"])
    pages, site.hits = dict(site.pages), []
    if fault == "outage":
        site.pages |= dict.fromkeys(rng.sample(list(pages), 10), 500)
    switches = ["--allow-deletions"] * rng.randrange(2)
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
    site.pages = pages
    if proxy:
        proxy.down, proxy.throttle_items = False, 0


def comparable(project):
    return [document | {"indexed_at": None} for document in project.documents()]


@pytest.mark.parametrize("seed", SEEDS)
def test_any_history_ends_with_the_index_of_a_clean_crawl(serve, any_project, request, tmp_path, seed):
    project = any_project
    rng = random.Random(f"{seed} {bool(project.cluster_url)}")
    hubs = {f"/{name}/": page(name, links=[path for path in PATHS if name in path]) for name in SECTIONS}
    site = serve({"/": page("Home", links=hubs), **hubs, **{path: random_page(rng, path) for path in PATHS}})
    proxy = request.getfixturevalue("proxy") if project.cluster_url else None
    project.configure(site, boilerplate="off", delay=0.02, elasticsearch=proxy and {"url": proxy.url})
    edits = {}

    for _ in range(ROUNDS):
        site.pages |= {path: random_page(rng, path) for path in rng.sample(PATHS, rng.randrange(10))}
        edits |= {key: rng.choice(EDITS[key]) for key in rng.sample(list(EDITS), rng.randrange(3))}
        disturbed_run(rng, project.configure(**edits), site, proxy)
    project.command("crawl", "--allow-deletions")

    clean = Project(tmp_path / "clean", project.name).configure(site, boilerplate="off", **edits)
    clean.crawl()
    assert comparable(project) == comparable(clean)
