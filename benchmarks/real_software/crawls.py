"""Crawl a site with the searchbot of a checkout."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.real_software.server import Server
from benchmarks.real_software.software import Software, run, write

# Python puts the working folder first on its path, so this runs the checkout that it is started in.
SEARCHBOT = (sys.executable, "-c", "import sys; from searchbot.cli.main import main; sys.exit(main())")


@dataclass(frozen=True)
class Crawl:
    """What a crawl asked for and indexed."""

    origin: str
    documents: list[dict[str, Any]]
    requests: list[str]
    ending: str


def crawl(
    checkout: Path, software: Software, server: Server, project: Path, max_seconds: int, max_pages: int | None
) -> Crawl:
    """`project` receives the profile, the ledger, the crawl's output, the documents and the list of requests."""
    profile = project / "config" / software.name
    options: dict[str, Any] = {"start_urls": [f"{server.origin}/"]}
    profile_code = (file.read_text() for file in checkout.glob("searchbot/profile/**/*.py"))
    if software.says_noindex and any("ignore_meta_robots" in code for code in profile_code):
        options["ignore_meta_robots"] = [".*"]
    if max_pages:
        options["max_pages"] = max_pages
    write(profile / "profile.yml", json.dumps(options))
    write(profile / "index-name-mapping.txt", f".*->{software.name}\n")
    # The user's cluster, state folder and proxy must play no part.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("SEARCHBOT_", "SCRAPY_"))}
    environment |= {"no_proxy": "*", "PYTHONPATH": str(checkout)}
    place: dict[str, Any] = {"cwd": checkout, "env": environment}
    with (
        (project / "crawl.log").open("w") as log,
        subprocess.Popen([*SEARCHBOT, "crawl", profile], stdout=log, stderr=log, **place) as process,
    ):
        try:
            ending = f"exit {process.wait(max_seconds)}"
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGINT)
            ending = f"stopped after {max_seconds} s"
    requests = server.requests()
    if max_pages and len(requests) >= max_pages:
        ending += f", with max_pages {max_pages}"
    write(project / "requests.txt", "".join(f"{path}\n" for path in requests))
    write(project / "documents.jsonl", exported := run(*SEARCHBOT, "export", profile, **place))
    return Crawl(server.origin, [json.loads(line) for line in exported.split("\n") if line], requests, ending)
