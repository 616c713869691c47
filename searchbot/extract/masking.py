"""A body without the secrets that it repeats."""

import gzip

from w3lib.encoding import read_bom

from searchbot.extract.listings import gunzip
from searchbot.rules.urls.url_secrets import UrlSecrets


def masked_body(body: bytes, secrets: UrlSecrets) -> bytes:
    if body.startswith(b"\x1f\x8b"):
        plain = gunzip(body)
        return body if (masked := secrets.mask_bytes(plain)) == plain else gzip.compress(masked, 1, mtime=0)
    if (encoding := read_bom(body)[0]) and encoding != "utf-8":
        return secrets.mask(body.decode(encoding, "replace")).encode(encoding)
    # A binary file finds its parts by their offsets.
    return secrets.mask_bytes(body, keep_length=body.startswith(b"%PDF") or b"\0" in body[:1000])
