"""Turn connection settings into the official client, speaking the plain JSON that every engine version accepts."""

import base64
import logging
import re
import ssl
from typing import Any
from urllib.parse import unquote, urlsplit

from elastic_transport import HttpHeaders, Urllib3HttpNode
from elastic_transport.client_utils import DEFAULT, DefaultType, parse_cloud_id
from elasticsearch import Elasticsearch

from searchbot.index.backend import BackendSetupError
from searchbot.index.connection import Connection

# Up to the last "@", so that a password with an unescaped "/" or "@" is never taken for part of the address.
_URL = re.compile(r"(?P<scheme>[a-z]+://)?(?:(?P<credentials>.*)@)?(?P<rest>[^?#]*).*", re.IGNORECASE | re.DOTALL)
_VERSIONED_MEDIA_TYPE = re.compile(r"vnd\.elasticsearch\+([\w-]+); *compatible-with=\d+")
_DEFAULT_PORTS = {"http": 80, "https": 443}


class _PortableNode(Urllib3HttpNode):
    """Elasticsearch 8 and OpenSearch refuse the client's media types; the client refuses OpenSearch's replies."""

    def perform_request(
        self,
        method: str,
        target: str,
        body: bytes | None = None,
        headers: HttpHeaders | None = None,
        request_timeout: DefaultType | float | None = DEFAULT,
    ) -> Any:
        plain = HttpHeaders(headers or {})
        for name in ("accept", "content-type"):
            if name in plain:
                plain[name] = _VERSIONED_MEDIA_TYPE.sub(r"\1", plain[name])
        reply = super().perform_request(method, target, body, plain, request_timeout)
        reply.meta.headers["x-elastic-product"] = "Elasticsearch"
        if reply.meta.status >= 300 and "json" not in (reply.meta.mimetype or ""):
            return reply._replace(body=b"")  # a proxy's error page: failing to parse it would hide its status
        reply.meta.headers["content-type"] = "application/json"
        return reply


def describe(connection: Connection) -> str:
    """The cluster in words, without credentials."""
    if connection.url:
        return f"Elasticsearch at {_split_credentials(connection.url)[0]}"
    return "the Elastic Cloud deployment" + "".join(
        f" {name}" for name in re.findall("^(.+):", connection.cloud_id or "")
    )


def open_client(connection: Connection) -> Elasticsearch:
    """Makes no request."""
    # The transport logs each request, and at DEBUG (Scrapy's default level) each document.
    if (logger := logging.getLogger("elastic_transport")).level == logging.NOTSET:
        logger.setLevel(logging.ERROR)
    address = _address(connection)
    return Elasticsearch(
        address,
        node_class=_PortableNode,
        max_retries=0,  # the client's own retries do not pause
        http_compress=bool(connection.cloud_id),
        **_authentication(connection),
        **(_trust(connection) if address.startswith("https:") else {}),
    )


def _split_credentials(url: str) -> tuple[str, str | None]:
    parts = _URL.fullmatch(url.strip())
    assert parts, "the pattern matches any text"
    return (parts["scheme"] or "") + parts["rest"].rstrip("/"), parts["credentials"]


def _address(connection: Connection) -> str:
    if bool(connection.url) == bool(connection.cloud_id):
        raise BackendSetupError("Set exactly one of elasticsearch.url and elasticsearch.cloud_id.")
    if not connection.url:
        return _cloud_address(connection.cloud_id or "")
    url = _split_credentials(connection.url)[0]
    try:
        parts = urlsplit(url)
        default_port = _DEFAULT_PORTS[parts.scheme]
        if not parts.hostname or re.search(r"\s", url):
            raise ValueError(url)
        host = parts.netloc if parts.port else f"{parts.netloc.removesuffix(':')}:{default_port}"
    except (KeyError, ValueError):
        raise BackendSetupError(
            f"The Elasticsearch URL {url!r} is not valid. Write it like http://localhost:9200."
        ) from None
    return f"{parts.scheme}://{host}{parts.path}"


def _cloud_address(cloud_id: str) -> str:
    try:
        address = parse_cloud_id(cloud_id).es_address
    except ValueError:
        address = None
    if not address:
        raise BackendSetupError("elasticsearch.cloud_id is not valid. Copy it again from the deployment's page.")
    return f"https://{address[0]}:{address[1]}"


def _authentication(connection: Connection) -> dict[str, Any]:
    if api_key := (connection.api_key or "").strip():
        # An HTTP library would quote the key in its complaint.
        if not re.fullmatch("[!-~]+", api_key):
            raise BackendSetupError("elasticsearch.api_key holds spaces or other stray characters. Copy it again.")
        return {"api_key": _base64(api_key) if ":" in api_key else api_key}
    user, _, password = (_split_credentials(connection.url or "")[1] or "").partition(":")
    user, password = connection.username or unquote(user), connection.password or unquote(password)
    if password and not user:
        raise BackendSetupError("There is a password for Elasticsearch but no user. Set elasticsearch.username.")
    # Encoded here, because the client's own encoding takes only ASCII.
    return {"basic_auth": _base64(f"{user}:{password}")} if user else {}


def _base64(text: str) -> str:
    return base64.b64encode(text.encode(errors="surrogateescape")).decode()


def _trust(connection: Connection) -> dict[str, Any]:
    if not connection.ca_file:
        return {}
    try:
        ssl.create_default_context(cafile=connection.ca_file)
    except OSError as error:
        raise BackendSetupError(
            f"Cannot use elasticsearch.ca_file {connection.ca_file}: {error.strerror}. "
            "Name the PEM file of the authority that signed the cluster's certificate."
        ) from None
    return {"ca_certs": str(connection.ca_file)}
