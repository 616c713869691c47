"""Which Kibana gets the objects, and with which login."""

import re
import ssl
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from elastic_transport.client_utils import parse_cloud_id

from searchbot.backends.authorities import trust_public_authorities
from searchbot.backends.connection import (
    Connection,
    address_of,
    authorization_of,
    credentials_of,
    split_credentials,
    trusted_authorities,
)
from searchbot.errors import UsageError

_COMPOSE_CLUSTER = re.compile(r"http://(localhost|127\.0\.0\.1):9200", re.IGNORECASE)


@dataclass(frozen=True)
class Target:
    """The Kibana to import into: its address, TLS settings and credentials."""

    url: str  # without credentials
    tls: ssl.SSLContext | None
    authorization: str | None = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    def without_secrets(self, text: str) -> str:
        """A server may quote the request in its complaint."""
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, "***")
        return text


def choose_target(cluster: Connection, named_url: str | None) -> Target:
    """Makes no request."""
    url, own_login = (_kibana_of(cluster), None) if named_url is None else split_credentials(named_url)
    _check_url(url)
    login = Connection(named_url) if own_login else cluster
    password_in_url = (split_credentials(login.url or "")[1] or "").partition(":")[2]
    key_without_id = (login.api_key or "").strip().rpartition(":")[2]
    secrets = (*credentials_of(login).values(), key_without_id, login.password, unquote(password_in_url))
    tls = _verifying_context(cluster) if urlsplit(url).scheme == "https" else None
    return Target(url, tls, authorization_of(login).get("authorization"), tuple(filter(None, secrets)))


def _kibana_of(cluster: Connection) -> str:
    """Only where it is plain: a guess could hand the cluster's login to another server."""
    address = address_of(cluster)
    if cluster.cloud_id and (kibana := parse_cloud_id(cluster.cloud_id).kibana_address):
        return f"https://{kibana[0]}:{kibana[1]}"
    if compose := _COMPOSE_CLUSTER.fullmatch(address):
        return f"http://{compose[1]}:5601"
    raise UsageError(
        f"It is not clear which Kibana belongs to the cluster at {address}. "
        "Name it with --url, or write a file to import with --output."
    )


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        is_valid = parts.scheme in ("http", "https") and bool(host) and parts.port != 0 and parts.path.isascii()
    except ValueError:
        is_valid = False
    if not is_valid or re.search(r"[\x00-\x20\x7f]", url):
        raise UsageError(f"The Kibana URL {url!r} is not valid. Write it like http://localhost:5601.")


def _verifying_context(cluster: Connection) -> ssl.SSLContext:
    # Kibana often has a public certificate even where the cluster has a private one.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    trust_public_authorities(context)
    if cluster.ca_file:
        context.load_verify_locations(trusted_authorities(cluster))
    return context
