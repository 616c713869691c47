"""The values in profile.yml that say how to reach an intranet: logins, headers, cookies and the proxy."""

import re
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, SecretStr, model_validator

from searchbot.profile.options.values import Section, Text
from searchbot.rules.urls.scope import parse_host

_NAME = re.compile(r"[!#$%&'*+.^_`|~\w-]+", re.ASCII)


def _one_line(secret: SecretStr) -> SecretStr:
    value = secret.get_secret_value().strip()
    if not value:
        raise ValueError("the value is empty. Fill it in or remove the key")
    if not value.isprintable():
        raise ValueError("the value holds a line break or a control character. Write it on one line")
    return SecretStr(value)


def _pairs(value: object, separator: str) -> object:
    """Besides a mapping, the forms that curl takes and a browser shows."""
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list):
        return value
    if not all(isinstance(entry, str) and separator in entry for entry in entries):
        raise ValueError(f"names and values belong here. Write {{name: value}} or ['name{separator}value']")
    return {name.strip(): text for name, _, text in (entry.partition(separator) for entry in entries)}


def _cookie_pairs(value: object) -> object:
    return _pairs(value.strip("; ").split(";") if isinstance(value, str) else value, "=")


def _well_named(pairs: dict[str, SecretStr]) -> dict[str, SecretStr]:
    if not all(map(_NAME.fullmatch, pairs)):
        raise ValueError("a name holds a space or a symbol that HTTP does not allow. Correct the name")
    return pairs


def _one_site(text: str) -> str:
    if "*" in text:
        raise ValueError("a login is for one site. Write an entry for each, as in https://intranet.abc.com")
    parse_host(text)
    return text


def _proxy_url(secret: SecretStr) -> SecretStr:
    url = secret.get_secret_value()
    url = url if "://" in url else f"http://{url}"
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and parts.path in ("", "/")
    except ValueError:  # its message would repeat a part of the password
        usable = False
    if not usable:
        raise ValueError("write http://proxy.abc.com:3128 or http://name:password@host:port, with symbols %-encoded")
    return SecretStr(url)


SecretLine = Annotated[SecretStr, AfterValidator(_one_line)]
Headers = Annotated[
    dict[str, SecretLine], BeforeValidator(lambda value: _pairs(value, ":")), AfterValidator(_well_named)
]
Cookies = Annotated[dict[str, SecretLine], BeforeValidator(_cookie_pairs), AfterValidator(_well_named)]
ProxyUrl = Annotated[SecretLine, AfterValidator(_proxy_url)]


class FormSection(Section):
    """auth.form: the login page, and what to type into its form."""

    url: Text
    fields: Annotated[dict[str, SecretStr], BeforeValidator(lambda value: _pairs(value, "="))]

    @model_validator(mode="before")
    @classmethod
    def _is_complete(cls, values: object) -> object:
        if isinstance(values, dict) and values.keys() <= {"url", "fields"} and sum(map(bool, values.values())) < 2:
            raise ValueError("give url, the login page, and fields, what to type there: {user: me, password: ...}")
        return values


class AuthSection(Section):
    """An entry of auth: how to log in to one site."""

    site: Annotated[str, AfterValidator(_one_site)] | None = None
    username: Text | None = None
    password: SecretStr | None = None
    token: SecretLine | None = None
    form: FormSection | None = None
    headers: Headers = {}
    cookies: Cookies = {}

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if bool(self.username) != bool(self.password):
            raise ValueError("username and password go together. Give both, and neither empty")
        if self.token and self.password:
            raise ValueError("token and password are two ways to log in. Keep one of the two")
        if not (self.password or self.token or self.form or self.headers or self.cookies):
            raise ValueError("the entry holds no login. Add username and password, token, form, headers or cookies")
        return self
