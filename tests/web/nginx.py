"""A real nginx, which writes access.log in its folder."""

import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.support.project import wait_until
from tests.web.served import Server


@contextmanager
def nginx(folder, locations):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    paths = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {}"
        f"http {{ access_log access.log; {paths} server {{ listen 127.0.0.1:{port}; {locations} }} }}"
    )
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until((folder / "pid").exists)
            yield Server(port)
        finally:
            process.terminate()
