"""The certificate authorities that a crawl trusts, and the ciphers that it offers."""

import os
import ssl
from contextlib import suppress

from scrapy.settings import BaseSettings

from searchbot.backends.authorities import trust_public_authorities
from searchbot.errors import ProfileError, UsageError
from searchbot.profile.loader import Profile

_TLS_SETTINGS = ("DOWNLOADER_CLIENT_TLS_CIPHERS", "DOWNLOAD_TLS_MIN_VERSION", "DOWNLOAD_TLS_MAX_VERSION")
_VERSIONS = {
    "TLSv1.0": ssl.TLSVersion.TLSv1,
    "TLSv1.1": ssl.TLSVersion.TLSv1_1,
    "TLSv1.2": ssl.TLSVersion.TLSv1_2,
    "TLSv1.3": ssl.TLSVersion.TLSv1_3,
}


def context_without_authorities(settings: BaseSettings) -> ssl.SSLContext:
    """With Scrapy's ciphers and versions. Python's own choice leaves out ciphers that older servers need."""
    chosen = {name: settings[name] for name in _TLS_SETTINGS}
    ciphers, oldest, newest = chosen.values()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # which checks the certificate and the host's name
    try:
        if oldest:
            context.minimum_version = _VERSIONS[oldest]
        if newest:
            context.maximum_version = _VERSIONS[newest]
        if ciphers:
            context.set_ciphers(ciphers)
    except (ssl.SSLError, ValueError, KeyError):
        written = ", ".join(f"{name}={value}" for name, value in chosen.items() if value)
        raise UsageError(
            f"TLS cannot work with {written}. Write ciphers as `openssl ciphers` takes them, and versions as TLSv1.2."
        ) from None
    if key_log := os.environ.get("SSLKEYLOGFILE"):
        with suppress(OSError):  # a debugging aid must not stop a crawl
            context.keylog_filename = key_log
    return context


def verifying_context(profile: Profile, settings: BaseSettings) -> ssl.SSLContext:
    context = context_without_authorities(settings)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # so that an intermediate authority will do as ca_file
    trust_public_authorities(context)
    trust_private_authority(context, profile)
    return context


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
