"""Turn connection settings into the official client, speaking the plain JSON that every engine version accepts."""

import re
import ssl
from typing import Any

from elastic_transport import HttpHeaders
from elastic_transport.client_utils import DEFAULT, DefaultType
from elasticsearch import Elasticsearch

from searchbot.backends.connection import Connection, address_of, credentials_of, split_credentials, trusted_authorities
from searchbot.backends.elastic.node import HttpNode

_VERSIONED_MEDIA_TYPE = re.compile(r"vnd\.elasticsearch\+([\w-]+); *compatible-with=\d+")


class _PortableNode(HttpNode):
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
        return f"Elasticsearch at {split_credentials(connection.url)[0]}"
    return "the Elastic Cloud deployment" + "".join(
        f" {name}" for name in re.findall("^(.+):", connection.cloud_id or "")
    )


def open_client(connection: Connection) -> Elasticsearch:
    """Makes no request."""
    address = address_of(connection)
    tls: dict[str, Any] = {"ssl_context": _verifying_context(connection)} if address.startswith("https:") else {}
    return Elasticsearch(
        address,
        node_class=_PortableNode,
        max_retries=0,  # the client's own retries do not pause
        http_compress=bool(connection.cloud_id),
        **credentials_of(connection),
        **tls,
    )


def _verifying_context(connection: Connection) -> ssl.SSLContext:
    # Since Python 3.13, the default context refuses an authority without keyUsage, as Elasticsearch long made them.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # so that an intermediate authority will do as ca_file
    context.load_default_certs()
    context.load_verify_locations(trusted_authorities(connection))
    return context
