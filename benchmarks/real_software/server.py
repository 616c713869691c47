"""Build a site once, and serve it on a free loopback port."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.real_software.articles import Article
from benchmarks.real_software.software import HERE, Software
from tests.support.project import wait_until

WORKERS = 2
PHP_SETTINGS = (
    "opcache.enable_cli=1",
    "opcache.validate_timestamps=0",
    "apc.enable_cli=1",
    "display_errors=0",
    # With these two, PHP has no way to ask another host.
    "allow_url_fopen=0",
    "disable_functions=curl_exec,curl_multi_exec,fsockopen,pfsockopen,stream_socket_client,mail",
)
PHP = ("php", *(f"-d{setting}" for setting in PHP_SETTINGS))


@dataclass(frozen=True)
class Server:
    """A running site."""

    origin: str
    log: Path

    def requests(self) -> list[str]:
        return self.log.read_text().splitlines()


def built(software: Software, articles: Sequence[Article], sites: Path) -> Path:
    folder = sites.resolve() / f"{software.name}-{len(articles)}"
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "state").mkdir(parents=True)
        software.build(folder, articles)
        (folder / "complete").touch()
    return folder


@contextmanager
def serving(software: Software, folder: Path) -> Iterator[Server]:
    """Each server works on a copy of the site's state, so that all start alike and several can run at once."""
    with tempfile.TemporaryDirectory(prefix="searchbot-site-") as temporary:
        state = Path(shutil.copytree(folder / "state", Path(temporary, "state")))
        requests, output = state / "requests.log", state / "php.log"
        requests.touch()
        command = [*PHP, "-q", "-S", "127.0.0.1:0", "-t", software.document_root(folder), HERE / "router.php"]
        environment = os.environ | {"SITE_STATE": str(state), "PHP_CLI_SERVER_WORKERS": str(WORKERS)}
        with (
            software.services(state),
            output.open("w") as log,
            subprocess.Popen(command, env=environment, stdout=log, stderr=log, process_group=0) as php,
        ):
            try:
                wait_until(lambda: ") started" in output.read_text())
                yield Server(re.findall(r"http://[\d.:]+", output.read_text())[0], requests)
            finally:
                os.killpg(php.pid, signal.SIGTERM)  # its workers too
