"""Import saved objects through Kibana's API."""

import re
import secrets
import ssl
from contextlib import closing
from urllib.parse import quote, urlsplit

import msgspec
from elastic_transport import ConnectionTimeout, HttpHeaders, NodeConfig, TransportError

from searchbot.backends.elastic.node import HttpNode, proxy_note
from searchbot.backends.kibana.answers import ImportResult, complaint_in
from searchbot.backends.kibana.target import Target
from searchbot.errors import BackendError, BackendSetupError, UsageError

TIMEOUT_SECONDS = 60


def import_objects(target: Target, space: str | None, ndjson: bytes) -> str:
    """Returns the dashboard's address."""
    prefix = _space_prefix(target, space)
    boundary = secrets.token_hex()
    head = (
        f"--{boundary}\r\n"
        'Content-Disposition: form-data; name="file"; filename="searchbot.ndjson"\r\n'
        "Content-Type: application/ndjson\r\n\r\n"
    )
    form = head.encode() + ndjson + f"\r\n--{boundary}--\r\n".encode()
    path = f"{prefix}/api/saved_objects/_import?overwrite=true"
    status, body = _request(target, "POST", path, form, f"multipart/form-data; boundary={boundary}")
    if status != 200:
        raise _refusal(target, status, body)
    try:
        result = msgspec.json.decode(body, type=ImportResult)
    except (msgspec.DecodeError, UnicodeError):
        raise _not_kibana(target) from None
    if not result.success or not result.dashboard_id:
        reasons = "".join(f"\n    {target.without_secrets(failure.describe())}" for failure in result.errors)
        raise BackendError(f"Kibana at {target.url} did not import everything:{reasons or ' it gave no reason.'}")
    return f"{target.url}{prefix}/app/dashboards#/view/{quote(result.dashboard_id, safe='')}"


def _space_prefix(target: Target, space: str | None) -> str:
    if space in (None, "default"):
        return ""
    if not re.fullmatch("[a-z0-9_-]+", space or ""):
        raise UsageError(f"{space!r} is not the id of a space. Write what follows /s/ in the space's address.")
    # Asked first, so that a mistyped id leaves no objects where nobody can see them.
    status, body = _request(target, "GET", f"/api/spaces/space/{space}")
    if status == 404:
        raise UsageError(f"{target.url} has no Kibana space {space}. Check --url and --space, or create the space.")
    if status != 200:
        raise _refusal(target, status, body)
    return f"/s/{space}"


def _request(
    target: Target, method: str, path: str, body: bytes | None = None, content_type: str = "application/json"
) -> tuple[int, bytes]:
    """No redirect is followed, so the login reaches this one server."""
    parts = urlsplit(target.url)
    headers = {"kbn-xsrf": "true", "Accept": "application/json", "Content-Type": content_type}
    if target.authorization:
        headers["Authorization"] = target.authorization
    port = parts.port or (443 if target.tls else 80)
    config = NodeConfig(parts.scheme, parts.hostname or "", port, ssl_context=target.tls)
    try:
        with closing(HttpNode(config)) as node:
            answer = node.perform_request(method, parts.path + path, body, HttpHeaders(headers), TIMEOUT_SECONDS)
    except TransportError as error:
        raise _silence(target, error) from None
    return answer.meta.status, answer.body


def _silence(target: Target, error: TransportError) -> BackendError:
    cause: BaseException = error
    while not isinstance(cause, OSError) and (deeper := cause.__cause__ or cause.__context__):
        cause = deeper
    if isinstance(cause, ssl.SSLCertVerificationError):
        return BackendSetupError(
            f"The certificate of Kibana at {target.url} is not trusted: {cause.verify_message}. "
            "Add its authority to the file that elasticsearch.ca_file names."
        )
    reason = "timed out" if isinstance(error, ConnectionTimeout) else getattr(cause, "strerror", None)
    return BackendError(
        f"Kibana at {target.url} cannot be reached: {reason or 'no HTTP answer'}. Start it, or name its address with "
        f"--url.{proxy_note(target.url)}"
    )


def _refusal(target: Target, status: int, body: bytes) -> BackendError:
    complaint = target.without_secrets(complaint_in(body))
    said = f"Kibana at {target.url} answered {status}{f' ({complaint})' if complaint else ''}."
    if 300 <= status < 400:
        return BackendSetupError(f"{said} Redirects are not followed: name the final address with --url.")
    if status == 401:
        return BackendSetupError(f"{said} Check the login under elasticsearch in profile.yml, or the one in --url.")
    if status == 403:
        return BackendSetupError(
            f"{said} The login needs the Kibana privilege Saved Objects Management in this space. "
            "Grant it, or write a file to import with --output."
        )
    if status in (404, 405):
        return _not_kibana(target)
    if status == 429 or status >= 500:
        return BackendError(f"{said} It may still be starting: try again in a minute.")
    return BackendError(f"{said} Check that --url names a Kibana of version 8.9 or newer.")


def _not_kibana(target: Target) -> BackendSetupError:
    return BackendSetupError(
        f"{target.url} does not answer as Kibana does. Give --url the part of Kibana's address before /app or /s."
    )
