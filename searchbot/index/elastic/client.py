"""Turn connection settings into the official client, speaking the plain JSON that every engine version accepts."""

import logging
import re
from typing import Any

from elastic_transport import HttpHeaders, Urllib3HttpNode
from elastic_transport.client_utils import DEFAULT, DefaultType
from elasticsearch import Elasticsearch

from searchbot.index.connection import Connection, address_of, credentials_of, split_credentials, trusted_authorities

_VERSIONED_MEDIA_TYPE = re.compile(r"vnd\.elasticsearch\+([\w-]+); *compatible-with=\d+")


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
        return f"Elasticsearch at {split_credentials(connection.url)[0]}"
    return "the Elastic Cloud deployment" + "".join(
        f" {name}" for name in re.findall("^(.+):", connection.cloud_id or "")
    )


def open_client(connection: Connection) -> Elasticsearch:
    """Makes no request."""
    # The transport logs each request, and at DEBUG (Scrapy's default level) each document.
    if (logger := logging.getLogger("elastic_transport")).level == logging.NOTSET:
        logger.setLevel(logging.ERROR)
    address = address_of(connection)
    return Elasticsearch(
        address,
        node_class=_PortableNode,
        max_retries=0,  # the client's own retries do not pause
        http_compress=bool(connection.cloud_id),
        **credentials_of(connection),
        **(_trust(connection) if address.startswith("https:") else {}),
    )


def _trust(connection: Connection) -> dict[str, Any]:
    return {"ca_certs": trusted_authorities(connection)} if connection.ca_file else {}
