"""The profile's secrets, sorted by the origin that may see them."""

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import SecretStr

from searchbot.errors import ProfileError
from searchbot.profile.loader import Profile
from searchbot.profile.options.access import AuthSection, FormSection
from searchbot.rules.urls.addresses import origin_of, resolve, site_of
from searchbot.rules.urls.scope import parse_host

_PREFERENCE_HEADERS = ("accept", "from", "referer", "user-agent")


@dataclass(repr=False)
class Credentials:
    """The headers, cookies and login form that one origin gets."""

    origin: str
    place: str  # file and line
    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)
    form_url: str | None = None
    form_fields: dict[str, str] = field(default_factory=dict)

    @property
    def is_login(self) -> bool:
        has_key = any(not name.lower().startswith(_PREFERENCE_HEADERS) for name in self.headers)
        return bool(has_key or self.cookies or self.form_url)

    @property
    def origins(self) -> set[str]:
        """Where the form may be sent."""
        return {self.origin, origin_of(self.form_url)} if self.form_url else {self.origin}


def read_credentials(profile: Profile) -> dict[str, Credentials]:
    options, found = profile.options, dict[str, Credentials]()
    entries = [(_place(profile, "auth", position), entry) for position, entry in enumerate(options.auth)]
    if options.headers or options.cookies:
        shorthand = AuthSection.model_construct(headers=options.headers, cookies=options.cookies)
        entries.append((_place(profile, "headers" if options.headers else "cookies"), shorthand))
    for place, entry in entries:
        for origin in _origins(profile, entry, place):
            _add(found.setdefault(origin, Credentials(origin, place)), entry, place)
    return found


def _place(profile: Profile, *keys: str | int) -> str:
    return f"{profile.file.path}:{profile.file.line(*keys).number}"


def _origins(profile: Profile, entry: AuthSection, place: str) -> set[str]:
    if entry.site and "://" in entry.site:
        return {origin_of(resolve(entry.site) or "")}
    starts = [url for url in profile.admission.start_urls if url.startswith(("http://", "https://"))]
    if entry.site:
        starts = [url for url in starts if site_of(url) == parse_host(entry.site)]
        starts = starts or [resolve(f"https://{entry.site}") or ""]
    if len(set(map(site_of, starts))) != 1:
        raise ProfileError(
            f"{place}: the start URLs are not all on one site, so it is unclear who may see this. "
            "Put it in an entry of auth with a line such as site: https://intranet.abc.com"
        )
    origins = set(map(origin_of, starts))
    return {origin for origin in origins if origin.startswith("https:")} or origins


def _add(credentials: Credentials, entry: AuthSection, place: str) -> None:
    headers = {name.title(): value for name, value in _revealed(entry.headers).items()}
    if entry.token:
        headers["Authorization"] = f"Bearer {entry.token.get_secret_value().removeprefix('Bearer ')}"
    if entry.password:
        pair = f"{entry.username}:{entry.password.get_secret_value()}"
        headers["Authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
    if headers.keys() & credentials.headers.keys() or (entry.form and credentials.form_url):
        raise ProfileError(f"{place}: {credentials.origin} has this login already, from {credentials.place}. Keep one.")
    credentials.headers |= headers
    credentials.cookies |= _revealed(entry.cookies)
    if entry.form:
        credentials.form_url = _form_url(entry.form, credentials.origin, place)
        credentials.form_fields = _revealed(entry.form.fields)


def _form_url(form: FormSection, origin: str, place: str) -> str:
    if url := resolve(form.url, f"{origin}/"):
        return url
    raise ProfileError(f"{place}: auth.form.url: this is not a web address. Write /login or https://abc.com/login")


def _revealed(secrets: Mapping[str, SecretStr]) -> dict[str, str]:
    return {name: secret.get_secret_value() for name, secret in secrets.items()}
