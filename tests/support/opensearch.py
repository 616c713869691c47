"""A real search engine for tests and benchmarks: OpenSearch from conda-forge, on free loopback ports."""

import asyncio
import os
import re
import shutil
import stat
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import rattler
from filelock import FileLock

CLUSTER_VARIABLE = "SEARCHBOT_TEST_ELASTICSEARCH_URL"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "searchbot-tests"
OLDEST_JAVA = 17
NOBODY = 65534
START_SECONDS = 240
SETTINGS = {
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "http.port": "0",
    "transport.port": "0",
    "node.portsfile": "true",
    "cluster.routing.allocation.disk.threshold_enabled": "false",
}
# Stops the engine when its input closes, which also happens when the tests are killed.
SUPERVISOR = """
import os, signal, subprocess, sys, threading
user = int(sys.argv[1])
identity = {} if user == os.getuid() else {"user": user, "group": user, "extra_groups": []}
engine = subprocess.Popen(sys.argv[2:], stdin=subprocess.DEVNULL, start_new_session=True, **identity)
def stop_at_end_of_input():
    os.read(0, 1)
    os.killpg(engine.pid, signal.SIGKILL)
threading.Thread(target=stop_at_end_of_input, daemon=True).start()
engine.wait()
"""


@contextmanager
def running_opensearch():
    """Yield the URL of a new, empty engine, or of the cluster that SEARCHBOT_TEST_ELASTICSEARCH_URL names."""
    if url := os.environ.get(CLUSTER_VARIABLE):
        yield url.rstrip("/")
        return
    java_home, java_version = _find_java()
    package = _installed("opensearch", "3.5.0" if java_version >= 21 else "2.19.1", _opensearch_records)
    with tempfile.TemporaryDirectory(prefix="searchbot-opensearch-") as scratch:
        home = _prepare_home(package / "libexec/opensearch", Path(scratch))
        user = os.getuid() or NOBODY  # OpenSearch refuses to run as root
        if user == NOBODY:
            if java_home.is_relative_to(CACHE.resolve()):
                java_home = _mirror(_java_prefix(), Path(scratch, "java")) / "lib/jvm"
            for folder, _, _ in os.walk(scratch):
                os.chown(folder, NOBODY, NOBODY)
        environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(java_home),
            "OPENSEARCH_JAVA_OPTS": "-Xms1g -Xmx1g",
            "OPENSEARCH_TMPDIR": scratch,
        }
        engine = ["bash", str(home / "bin/opensearch"), *(f"-E{name}={value}" for name, value in SETTINGS.items())]
        with (
            (home / "output.log").open("wb") as log,
            subprocess.Popen(
                [sys.executable, "-c", SUPERVISOR, str(user), *engine],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd=home,
                env=environment,
                start_new_session=True,
            ) as supervisor,
        ):
            yield _wait_until_ready(supervisor, home)


def _find_java():
    """The home and major version of Java: from JAVA_HOME, else PATH, else conda-forge."""
    for java in (shutil.which("java", path=f"{os.environ.get('JAVA_HOME', os.devnull)}/bin"), shutil.which("java")):
        if java and (found := _describe_java(java)) and found[1] >= OLDEST_JAVA:
            return found
    try:
        return _describe_java(_java_prefix() / "lib/jvm/bin/java")
    except Exception as error:
        raise RuntimeError(
            f"The tests start OpenSearch, which needs Java {OLDEST_JAVA} or newer. None is on PATH, and conda-forge "
            f"gave none ({error}). Install one (`apt install default-jre-headless`, `brew install openjdk`), "
            f"or name a cluster to test against in {CLUSTER_VARIABLE}."
        ) from None


def _describe_java(java):
    report = subprocess.run([java, "-XshowSettings:properties", "-version"], capture_output=True, text=True).stderr
    home = re.search(r"java\.home = (.+)", report)
    version = re.search(r"java\.specification\.version = (\d+)", report)
    return (Path(home[1]), int(version[1])) if home and version else None


def _java_prefix():
    return _installed("openjdk", "21", _java_records)


async def _java_records(version):
    return await rattler.solve(
        ["conda-forge"], [f"openjdk {version}.*"], virtual_packages=rattler.VirtualPackage.detect()
    )


async def _opensearch_records(version):
    # Not solved: its one dependency is Java, which conda-forge lacks for some machines.
    found = await rattler.Gateway().query(["conda-forge"], ["noarch"], [f"opensearch =={version}"], recursive=False)
    return [next(record for records in found for record in records)]


def _installed(name, version, find_records):
    prefix = CACHE / f"{name}-{version}"

    async def install():
        await rattler.install(await find_records(version), prefix, cache_dir=CACHE / "packages", show_progress=False)

    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "install.lock"):
        if not (prefix / "complete").exists():
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(install())
            (prefix / "complete").touch()
    return prefix


def _prepare_home(package, scratch):
    """A private copy, because the engine writes to its home, and `nobody` cannot enter root's cache."""
    home = _mirror(package, scratch / "home")
    for folder in ("plugins", "logs"):
        (home / folder).mkdir(exist_ok=True)
    return home


def _mirror(source, target):
    def link_or_copy(file, destination):
        if Path(file).stat().st_mode & stat.S_IROTH:
            with suppress(OSError):
                return os.link(file, destination)
        shutil.copy(file, destination)
        return Path(destination).chmod(0o755)

    return shutil.copytree(source, target, copy_function=link_or_copy, ignore_dangling_symlinks=True)


def _wait_until_ready(supervisor, home):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + START_SECONDS
    while supervisor.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            url = f"http://{(home / 'logs/http.ports').read_text().split()[0]}"
            direct.open(f"{url}/_cluster/health?wait_for_status=green&timeout=5s", timeout=10).close()
            return url
        time.sleep(0.2)
    raise RuntimeError(f"OpenSearch did not start. Its last words:\n{(home / 'output.log').read_text()[-4000:]}")
