"""A running `searchbot serve`."""

import http.client
import json
import re
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import lxml.html

from tests.support.project import wait_until

MANUAL = Path(__file__).parents[2] / "docs" / "search-page.md"


def example(language):
    """The manual's example in this language."""
    return re.search(f"```{language}\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)

    def texts(self, xpath):
        return [" ".join(node.text_content().split()) for node in lxml.html.fromstring(self.text).xpath(xpath)]


class Server:
    def __init__(self, port, log=None):
        self.port, self.log = port, log
        self.url = f"http://127.0.0.1:{port}"

    @property
    def secret(self):
        return re.search("#secret=(.*)", self.log())[1]

    def as_owner(self, path, headers=None):
        return self.get(path, {"Authorization": f"Bearer {self.secret}", **(headers or {})})

    def get(self, path, headers=None, method="GET", body=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read().decode())


@contextmanager
def serving(project, *arguments):
    with (
        tempfile.NamedTemporaryFile() as file,
        project.spawn("searchbot", "serve", *arguments, "--port", "0", stderr=file) as process,
    ):
        log = Path(file.name).read_text
        try:
            wait_until(lambda: "Ctrl-C" in log() or process.poll() is not None)
            assert process.poll() is None, log()
            yield Server(int(re.search(r":(\d+)/", log())[1]), log)
        finally:
            process.terminate()
        assert process.wait() == 0
        assert "Traceback" not in log(), log()
