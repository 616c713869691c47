"""A user's folder with one profile, driven through the real commands."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from searchbot.backends.connection import Connection
from searchbot.backends.elastic import ElasticBackend
from searchbot.backends.embedded import EmbeddedBackend
from searchbot.profile.locations import shipped_mappings
from tests.support.forked import can_fork, run_forked

BIN = Path(sys.executable).parent
TIMEOUT = 180
FILES = {
    "url_filter": "regex-urlfilter.txt",
    "routes": "index-name-mapping.txt",
    "meta": "meta-tag-mapping.txt",
    "categories": "regex-url-to-category-mapping.txt",
}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def path_of(url):
    return urlsplit(url)._replace(scheme="", netloc="").geturl()


class Project:
    """With a cluster, `name` must be unique. Rules write @ for it, and pages that no route takes go to `name`."""

    forks = True  # forks share one hash seed and their imports, so some tests start each command afresh

    def __init__(self, folder, name="abc", cluster_url=None):
        self.folder, self.name, self.cluster_url = folder, name, cluster_url
        self.profile = folder / "config" / name
        self.state = folder / "data" / name
        self.profile.mkdir(parents=True)
        (folder / "scrapy.cfg").write_text("[settings]\ndefault = searchbot.settings\n")
        self.options = {"delay": 0, **({"elasticsearch": {"url": cluster_url}} if cluster_url else {})}
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(("SEARCHBOT_", "SCRAPY_"))}
        self.configure(routes="")

    def configure(self, site=None, **options):
        if site:
            options.setdefault("start_urls", [f"{site.url}/"])
        for key, name in FILES.items():
            if key in options:
                text = options.pop(key)
                if key == "routes":
                    text = f"{text}\n.->@".replace("@", self.name)
                (self.profile / name).write_text(text)
        self.options.update(options)
        (self.profile / "profile.yml").write_text(yaml.safe_dump(self.options))
        return self

    def set_clock(self, seconds_ahead):
        """For the commands that follow."""
        (folder := self.folder / "clock").mkdir(exist_ok=True)
        shift = "import os, time\nreal = time.time\ntime.time = lambda: real() + float(os.environ['CLOCK_AHEAD'])\n"
        (folder / "sitecustomize.py").write_text(shift)
        paths = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
        self.environment |= {"PYTHONPATH": paths, "CLOCK_AHEAD": str(seconds_ahead)}
        return self

    def spawn(self, program, *arguments, **options):
        defaults = {"cwd": self.folder, "env": self.environment, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([BIN / program, *arguments], encoding="utf-8", **defaults | options)

    def run(self, program, *arguments, code=0, **options):
        if self.forks and not options and can_fork(program, self.environment):
            done = run_forked(program, arguments, self.folder, self.environment, TIMEOUT)
        else:
            with self.spawn(program, *arguments, **options) as process:
                try:
                    output = process.communicate(timeout=TIMEOUT)
                finally:
                    process.kill()
            done = subprocess.CompletedProcess(arguments, process.returncode, *output)
        assert code in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        assert "Traceback" not in done.stderr or "pipeline failed" in done.stderr, done.stderr
        return done

    def command(self, name, *arguments, **options):
        return self.run("searchbot", name, self.name, *arguments, **options)

    def crawl(self, *arguments, **options):
        return self.run("scrapy", "crawl", "site", "-a", f"profile={self.name}", *arguments, **options)

    def start_crawl(self, *arguments, **options):
        return self.spawn("scrapy", "crawl", "site", "-a", f"profile={self.name}", *arguments, **options)

    def search(self, *arguments):
        return json.loads(self.command("search", *arguments, "--json").stdout)

    def report(self):
        return json.loads(self.command("report", "--format", "json").stdout)

    def documents(self):
        """What the index itself holds."""
        if self.cluster_url:
            backend = ElasticBackend(self.name, Connection(self.cluster_url), shipped_mappings())
        else:
            backend = EmbeddedBackend(self.name, self.state / "index")
        with closing(backend):
            return sorted((document for _, document in backend.scan()), key=lambda d: (d["url"], d["index"]))

    def paths(self):
        return [path_of(document["url"]) for document in self.documents()]

    def field(self, name):
        """One field of each document, by path."""
        documents = self.documents()
        values = {path_of(document["url"]): document[name] for document in documents}
        assert len(values) == len(documents), "a page stands in two indices"
        return values
