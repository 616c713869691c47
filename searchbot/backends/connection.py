"""How to reach a cluster. Importing this does not load the Elasticsearch client."""

import base64
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from searchbot.errors import BackendSetupError

# Up to the last "@", so that a password with an unescaped "/" or "@" is never taken for part of the address.
_URL = re.compile(r"(?P<scheme>[a-z]+://)?(?:(?P<credentials>.*)@)?(?P<rest>[^?#]*).*", re.IGNORECASE | re.DOTALL)
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Connection:
    """A cluster's address and credentials, as the profile gives them."""

    url: str | None = field(default=None, repr=False)  # may hold a password
    cloud_id: str | None = None
    api_key: str | None = field(default=None, repr=False)
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_file: Path | None = None


def split_credentials(url: str) -> tuple[str, str | None]:
    parts = _URL.fullmatch(url.strip())
    assert parts, "the pattern matches any text"
    return (parts["scheme"] or "") + parts["rest"].rstrip("/"), parts["credentials"]


def address_of(connection: Connection) -> str:
    if bool(connection.url) == bool(connection.cloud_id):
        raise BackendSetupError("Set exactly one of elasticsearch.url and elasticsearch.cloud_id.")
    if not connection.url:
        return _cloud_address(connection.cloud_id or "")
    url = split_credentials(connection.url)[0]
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
    from elastic_transport.client_utils import parse_cloud_id

    try:
        address = parse_cloud_id(cloud_id).es_address
    except ValueError:
        address = None
    if not address:
        raise BackendSetupError("elasticsearch.cloud_id is not valid. Copy it again from the deployment's page.")
    return f"https://{address[0]}:{address[1]}"


def authorization_of(connection: Connection) -> dict[str, str]:
    """The header, if there are credentials."""
    match credentials_of(connection):
        case {"api_key": token}:
            return {"authorization": f"ApiKey {token}"}
        case {"basic_auth": token}:
            return {"authorization": f"Basic {token}"}
    return {}


def credentials_of(connection: Connection) -> dict[str, Any]:
    """Encoded, and named as the official client names them. Its own encoding takes only ASCII."""
    if api_key := (connection.api_key or "").strip():
        # An HTTP library would quote the key in its complaint.
        if not re.fullmatch("[!-~]+", api_key):
            raise BackendSetupError("elasticsearch.api_key holds spaces or other stray characters. Copy it again.")
        return {"api_key": basic_token(api_key) if ":" in api_key else api_key}
    user, _, password = (split_credentials(connection.url or "")[1] or "").partition(":")
    user, password = connection.username or unquote(user), connection.password or unquote(password)
    if password and not user:
        raise BackendSetupError("There is a password for Elasticsearch but no user. Set elasticsearch.username.")
    return {"basic_auth": basic_token(f"{user}:{password}")} if user else {}


def basic_token(text: str) -> str:
    return base64.b64encode(text.encode(errors="surrogateescape")).decode()


def trusted_authorities(connection: Connection) -> str:
    """The path of their PEM file."""
    import ssl

    import certifi

    if not connection.ca_file:
        return certifi.where()
    try:
        ssl.create_default_context(cafile=connection.ca_file)
    except OSError as error:
        raise BackendSetupError(
            f"Cannot use elasticsearch.ca_file {connection.ca_file}: {error.strerror}. "
            "Name the PEM file of the authority that signed the cluster's certificate."
        ) from None
    return str(connection.ca_file)
