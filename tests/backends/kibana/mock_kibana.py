"""As much of Kibana's API on loopback as an import needs, with its rules for requests."""

import email.policy
import json

from tests.support.loopback import LoopbackServer, api_answer
from tests.support.tls import private_tls


class MockKibana:
    def __init__(self, base_path="", tls_folder=None):
        self.base_path = base_path
        self.spaces = {"default": {}, "team": {}}  # each one's objects, by type and id
        self.authorization = None  # 401 unless this is the Authorization header
        self.answer = None  # (status, JSON or bytes[, headers]) for every request
        self.requests = []
        self.ca_file, tls = private_tls(tls_folder) if tls_folder else (None, None)
        self._server = LoopbackServer(lambda *request: api_answer(*self.respond(*request)), tls=tls)
        self.url = self._server.url + base_path

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.stop()

    def respond(self, method, target, headers, body):
        self.requests.append((method, target))
        if self.answer:
            return self.answer
        if headers.get("authorization") != self.authorization:
            return 401, {"message": "Unauthorized"}
        if not target.startswith(self.base_path):
            return 404, {"message": "Not Found"}
        path, _, query = target.removeprefix(self.base_path).partition("?")
        if method == "GET":
            return (200 if path.removeprefix("/api/spaces/space/") in self.spaces else 404), {}
        if "kbn-xsrf" not in headers:
            return 400, {"message": "kbn-xsrf is missing"}
        space = "default"
        if path.startswith("/s/"):
            space, _, rest = path.removeprefix("/s/").partition("/")
            path = f"/{rest}"
        if path != "/api/saved_objects/_import":
            return 404, {"message": "Not Found"}
        head = f"Content-Type: {headers['content-type']}\r\n\r\n".encode()
        form = email.message_from_bytes(head + body, policy=email.policy.HTTP)
        files = {part.get_param("name", header="content-disposition"): part for part in form.iter_parts()}
        if form.defects or list(files) != ["file"] or not files["file"].get_filename().endswith(".ndjson"):
            return 400, {"message": "the form has no .ndjson file"}
        objects = [json.loads(line) for line in files["file"].get_payload(decode=True).splitlines()]
        return 200, self._import(self.spaces.setdefault(space, {}), objects, overwrite=query == "overwrite=true")

    def _import(self, stored, objects, overwrite):
        incoming = {(saved["type"], saved["id"]): saved for saved in objects}
        results = [{"type": kind, "id": key} for kind, key in incoming]
        if not overwrite and incoming.keys() & stored.keys():
            return {"success": False, "errors": [{**result, "error": {"type": "conflict"}} for result in results]}
        if any(incoming.keys() & other.keys() for other in self.spaces.values() if other is not stored):
            results = [{**result, "destinationId": f"copy-of-{result['type']}"} for result in results]
        stored.update(incoming)
        return {"success": True, "successCount": len(results), "successResults": results}
