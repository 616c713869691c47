"""The certificate authorities that a crawl trusts."""

import ssl
from pathlib import Path

import certifi

from searchbot.profile.errors import ProfileError
from searchbot.profile.loader import Profile


def verifying_context(profile: Profile) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # so that an intermediate authority will do as ca_file
    trust_public_authorities(context)
    trust_private_authority(context, profile)
    return context


def trust_public_authorities(context: ssl.SSLContext) -> None:
    context.load_default_certs()
    # python.org's macOS build and bare containers come with none. Those in a folder are only loaded when needed.
    folder = ssl.get_default_verify_paths().capath
    if not context.cert_store_stats()["x509"] and not (folder and any(Path(folder).glob("*.0"))):
        context.load_verify_locations(certifi.where())


def trust_private_authority(context: ssl.SSLContext, profile: Profile) -> None:
    if not profile.options.ca_file:
        return
    path = profile.location.path(profile.options.ca_file)
    try:
        content = path.read_bytes()
        is_pem = b"-----BEGIN" in content
        context.load_verify_locations(cadata=content.decode("ascii", errors="ignore") if is_pem else content)
    except (OSError, ValueError) as error:
        unreadable = isinstance(error, OSError) and not isinstance(error, ssl.SSLError) and error.strerror
        cause = f"cannot be read: {unreadable}" if unreadable else "holds no certificate"
        place = f"{profile.file.path}:{profile.file.line('ca_file').number}"
        raise ProfileError(f"{place}: ca_file: {path} {cause}. Name the authority's PEM or DER file.") from None
