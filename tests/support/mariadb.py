"""A real MariaDB server on a socket of its own."""

import getpass
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.project import wait_until


@contextmanager
def running_mariadb():
    """Yields the URL of an empty database."""
    with tempfile.TemporaryDirectory() as folder:
        options = [
            "--no-defaults",
            f"--datadir={folder}/data",
            f"--user={getpass.getuser()}",
            "--innodb-log-file-size=8M",
        ]
        subprocess.run(["mariadb-install-db", *options, "--skip-test-db"], check=True, capture_output=True)
        socket, setup = Path(folder) / "socket", Path(folder) / "setup.sql"
        setup.write_text(
            "CREATE DATABASE shop CHARACTER SET utf8mb4;\n"
            "GRANT ALL ON shop.* TO crawler@localhost IDENTIFIED BY 'db-secret';\n"
        )
        command = ["/usr/sbin/mariadbd", *options, "--skip-networking", f"--socket={socket}", f"--init-file={setup}"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                wait_until(socket.exists)
                yield f"mysql+pymysql://crawler:db-secret@localhost/shop?unix_socket={socket}"
            finally:
                server.kill()
