"""Serve the demo site on loopback for as long as a command runs."""

import argparse
import re
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PROFILE = Path(__file__).with_name("profile.yml")
SITE = Path(__file__).with_name("site")


class SiteHandler(SimpleHTTPRequestHandler):
    def __init__(self, *connection: object) -> None:
        super().__init__(*connection, directory=SITE)

    def log_message(self, *_: object) -> None:
        """The terminal belongs to the command."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", action="store_true", help="only print the site's address")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    address = re.search(r"http://127\.0\.0\.1:(\d+)/", PROFILE.read_text(encoding="utf-8"))
    if address is None:
        sys.exit(f"{PROFILE} has no start URL of the form http://127.0.0.1:PORT/, which the demo site needs.")
    if arguments.url:
        print(address[0])
        return 0
    if not arguments.command:
        parser.error("name a command to run")
    try:
        server = ThreadingHTTPServer(("127.0.0.1", int(address[1])), SiteHandler)
    except OSError as error:
        sys.exit(
            f"The demo site cannot be served on port {address[1]}: {error.strerror}. "
            f"Stop the program that uses the port, or write another port in {PROFILE}."
        )
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            return subprocess.run(arguments.command).returncode
        except KeyboardInterrupt:
            return 130
        finally:
            server.shutdown()


if __name__ == "__main__":
    sys.exit(main())
