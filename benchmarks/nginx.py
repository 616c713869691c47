"""A folder, served by a private nginx on a free loopback port."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

START_SECONDS = 10
# Without a master process nginx keeps the caller's identity, so it can read a private temporary folder.
CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    types {{ text/html html; text/plain txt; }}
    default_type application/octet-stream;
    access_log off;
    log_not_found off;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    server {{
        listen 127.0.0.1:{port};
        root site;
    }}
}}
"""


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Yield the site's address. The folder is served in place, because a copy would break its relative symlinks."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if program is None:
        raise SystemExit("nginx is not installed. Run: make debian-packages")
    port = _free_port()
    with tempfile.TemporaryDirectory(prefix="searchbot-nginx-") as prefix:
        Path(prefix, "site").symlink_to(folder.resolve())
        Path(prefix, "nginx.conf").write_text(CONFIG.format(port=port))
        with subprocess.Popen([program, "-p", prefix, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                _wait_until_listening(nginx, Path(prefix, "nginx.pid"))
                yield f"http://127.0.0.1:{port}/"
            finally:
                nginx.terminate()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _wait_until_listening(nginx: subprocess.Popen[bytes], pid_file: Path) -> None:
    """nginx writes its pid once it holds the port. A connection would not prove whose port it is."""
    deadline = time.monotonic() + START_SECONDS
    while not pid_file.exists():
        if nginx.poll() is not None or time.monotonic() > deadline:
            raise SystemExit("nginx did not start.")
        time.sleep(0.02)
