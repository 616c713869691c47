"""As much of Kibana's API on loopback as an import needs, with its rules for requests."""

import email.policy
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.support.faulty_proxy import private_tls


class MockKibana:
    def __init__(self, base_path="", tls_folder=None):
        self.base_path = base_path
        self.spaces = {"default": {}, "team": {}}  # each one's objects, by type and id
        self.authorization = None  # 401 unless this is the Authorization header
        self.answer = None  # (status, JSON or bytes[, headers]) for every request
        self.requests = []
        self._server = HTTPServer(("127.0.0.1", 0), _Handler)
        self._server.kibana = self
        self.url = f"{'https' if tls_folder else 'http'}://127.0.0.1:{self._server.server_port}{base_path}"
        if tls_folder:
            self.ca_file, context = private_tls(tls_folder)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def respond(self, method, target, headers, body):
        self.requests.append((method, target))
        if self.answer:
            return self.answer
        if headers["authorization"] != self.authorization:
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


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, content, *headers = self.server.kibana.respond(self.command, self.path, self.headers, body)
        self.send_response(status)
        for name, value in dict(*headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

    do_GET = do_POST = _serve  # noqa: N815

    def log_message(self, *_):
        pass
