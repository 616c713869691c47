"""Secrets in the queries of start URLs. Everywhere but on the wire, ${NAME} stands in a secret's place."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote

from searchbot.rules.urls.addresses import origin_of, resolve, route_of, without_fragment

# A value that could not be a word, a date or a number in a page's text.
_TOKEN = re.compile(r".{16,}|(?=.*\d)(?=.*[A-Za-z]).{6,}")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;", "+": "%20"}
_END_OF_VALUE = r"(?![A-Za-z0-9_-])"


@dataclass(frozen=True)
class UrlSecret:
    """One environment variable in the query of one URL."""

    url: str  # with the placeholder
    name: str
    value: str = field(repr=False)

    @property
    def placeholder(self) -> str:
        return f"${{{self.name}}}"

    @cached_property
    def placeholder_pattern(self) -> re.Pattern[str]:
        """Also as it comes out of a URL's encoding."""
        return re.compile(rf"(?:\$|%24)(?:\{{|%7[Bb]){self.name}(?:\}}|%7[Dd])")

    @cached_property
    def echo_pattern(self) -> str:
        """Group 1 is what stands before the value. A plain value counts only after its parameter's name."""
        if _TOKEN.fullmatch(self.value):
            return f"(){_spellings(self.value)}"
        parameter = re.split("[?&]", self.url.partition(self.placeholder)[0])[-1]
        return f"((?:[?&;]|%3[Ff]|%26|u0026){_spellings(parameter)}){_spellings(self.value)}{_END_OF_VALUE}"

    def value_in(self, url: str) -> str | None:
        """What another spelling of this URL has in the placeholder's place."""
        before, _, after = (
            re.sub(r"\\\$\\\{\w+\\\}", "[^&]*", re.escape(part)) for part in self.url.partition(self.placeholder)
        )
        found = re.fullmatch(f"{before}({'.+' if '&' in self.value else '[^&]+'}){after}", url)
        return found[1] if found and "${" not in found[1] else None


class UrlSecrets:
    """Puts a profile's secrets into the URLs that are sent, and takes them out of what comes back."""

    def __init__(self, secrets: Iterable[UrlSecret] = ()) -> None:
        # One value may be part of another.
        self.all = sorted(secrets, key=lambda secret: -len(secret.value))

    def __bool__(self) -> bool:
        return bool(self.all)

    def reveal(self, url: str) -> str:
        """Each secret goes only to the origin of the URL that it was written in."""
        origin, revealed = origin_of(url), url
        for secret in self.all:
            if origin_of(secret.url) == origin:
                revealed = secret.value.join(secret.placeholder_pattern.split(revealed))
        return url if revealed == url else resolve(revealed) or url

    def mask(self, text: str) -> str:
        for pattern, _, placeholder in self._echoes:
            text = pattern.sub(rf"\1{placeholder}", text)
        return text

    def mask_bytes(self, data: bytes, *, keep_length: bool = False) -> bytes:
        for _, pattern, placeholder in self._echoes:
            data = pattern.sub(_blot if keep_length else rb"\1" + placeholder.encode(), data)
        return data

    def left_out_of(self, url: str) -> str:
        """The link for readers, who have no use for a parameter with a placeholder."""
        if not self.all:
            return url
        path, _, query = without_fragment(url).partition("?")
        parts = query.split("&")
        kept = [part for part in parts if not any(secret.placeholder_pattern.search(part) for secret in self.all)]
        return url if kept == parts else path + "?" * bool(kept) + "&".join(kept) + route_of(url)

    @cached_property
    def _echoes(self) -> list[tuple[re.Pattern[str], re.Pattern[bytes], str]]:
        placeholders = {secret.echo_pattern: secret.placeholder for secret in self.all}
        return [(re.compile(source), re.compile(source.encode()), name) for source, name in placeholders.items()]


def _blot(echo: re.Match[bytes]) -> bytes:
    return echo[1].ljust(len(echo[0]), b"x")


def _spellings(value: str) -> str:
    """A pattern for the value as URLs, HTML, XML and JSON write it."""
    return "".join(map(_character_spellings, unquote(value)))


def _character_spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    code, encoded = ord(character), "".join(f"%(?:25)*{byte:02x}" for byte in character.encode())
    other = [_ENTITIES[character]] if character in _ENTITIES else []
    escaped = [*other, encoded, f"&#0*{code};", f"&#x0*{code:x};", rf"\\u{code:04x}"]
    return rf"(?:(?i:{'|'.join(escaped)})|\\?{re.escape(character)})"
