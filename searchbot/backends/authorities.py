"""The public certificate authorities, for Kibana and for the sites of a crawl."""

import ssl
from pathlib import Path

import certifi


def trust_public_authorities(context: ssl.SSLContext) -> None:
    context.load_default_certs()
    # python.org's macOS build and bare containers come with none. Those in a folder are only loaded when needed.
    folder = ssl.get_default_verify_paths().capath
    if not context.cert_store_stats()["x509"] and not (folder and any(Path(folder).glob("*.0"))):
        context.load_verify_locations(certifi.where())
