"""A real PostgreSQL server on a loopback port of its own."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.project import wait_until

PASSWORD = "ledger-secret"
# The server refuses to run as root.
AS_USER = {"user": "nobody", "group": "nogroup"} if os.geteuid() == 0 else {}


class Postgresql:
    def __init__(self, folder, settings):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url = f"postgresql://searchbot:{PASSWORD}@127.0.0.1:{port}/postgres"
        self._data = folder / "data"
        self._settings = {"port": port, "listen_addresses": "127.0.0.1", "unix_socket_directories": "", **settings}
        (folder / "password").write_text(PASSWORD)
        options = ["--username=searchbot", "--auth=scram-sha-256", "--pwfile=password", "--no-sync", "--encoding=UTF8"]
        subprocess.run(
            [server_program("initdb"), *options, self._data], cwd=folder, check=True, capture_output=True, **AS_USER
        )

    def start(self):
        options = [f"--{name}={value}" for name, value in self._settings.items()]
        command = [server_program("postgres"), "-D", self._data, *options]
        self._server = subprocess.Popen(command, cwd=self._data, stderr=subprocess.DEVNULL, **AS_USER)
        wait_until(self._answers)

    def crash(self):
        """Without a checkpoint, so that the next start has to recover."""
        self._server.send_signal(signal.SIGQUIT)
        self._server.wait()

    def _answers(self):
        assert self._server.poll() is None, "PostgreSQL did not start"
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True


@contextmanager
def running_postgresql(**settings):
    with tempfile.TemporaryDirectory(prefix="searchbot-postgresql-") as folder:
        if AS_USER:
            shutil.chown(folder, **AS_USER)
        server = Postgresql(Path(folder), settings)
        server.start()
        try:
            yield server
        finally:
            server.crash()


def server_program(name):
    """Debian keeps the server's programs off the PATH."""
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    assert found, "PostgreSQL is not installed; make test installs it"
    return found
