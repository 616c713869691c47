"""From overrides.yml to its entries."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Self

from pydantic import Field, TypeAdapter, ValidationError, field_validator, model_validator

from searchbot.errors import ProfileError
from searchbot.profile.files import OVERRIDES_FILE
from searchbot.profile.locations import Location
from searchbot.profile.options.values import Language, Many, Section, Text, web_address
from searchbot.profile.options_file import describe_faults
from searchbot.profile.starts import address_or_path
from searchbot.profile.yaml_file import YamlFile
from searchbot.rules.pages.categories import category_name, check_groups
from searchbot.rules.pages.overrides import Entry, Overrides
from searchbot.rules.patterns.pattern import Line, Pattern, RuleError
from searchbot.rules.urls.addresses import is_file, normalize
from searchbot.rules.urls.admission import Admission

_SETTINGS = ("title", "abstract", "language", "published", "keywords", "priority", "link", "hide")


class _EntrySection(Section):
    url: Many[Text] = []
    pattern: Many[Text] = []
    title: Annotated[Text, Field(max_length=500)] | None = None
    abstract: Annotated[str, Field(max_length=2000)] | None = None
    language: Language | None = None
    published: Text | None = None
    keywords: Annotated[Many[Annotated[Text, Field(max_length=2000)]], Field(max_length=200)] | None = None
    priority: Annotated[int, Field(ge=0, le=255)] | None = None
    categories: dict[str, Many[str]] = {}
    link: Text | None = None
    hide: bool | None = None

    @field_validator("title")
    @classmethod
    def _on_one_line(cls, title: str) -> str:
        return " ".join(title.split())

    @field_validator("abstract")
    @classmethod
    def _without_margins(cls, abstract: str) -> str:
        return abstract.strip()

    @field_validator("published")
    @classmethod
    def _in_utc(cls, published: str) -> str:
        try:
            moment = datetime.fromisoformat(published.strip().upper())
            moment = moment.astimezone(UTC) if moment.tzinfo else moment
        except (ValueError, OverflowError):
            raise ValueError("this is not a date. Write it as 2024-05-31 or 2024-05-31T14:30:00+02:00") from None
        return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"

    @field_validator("keywords")
    @classmethod
    def _split_at_commas(cls, keywords: list[str]) -> list[str]:
        return [" ".join(words) for text in keywords for part in text.split(",") if (words := part.split())]

    @field_validator("link")
    @classmethod
    def _is_a_link(cls, link: str) -> str:
        """It stays as written, since a fragment or a tracking parameter may be its point."""
        if not re.match("file:/", link := link.strip()):
            web_address(link)
        return link

    @model_validator(mode="after")
    def _says_what_and_where(self) -> Self:
        if bool(self.url) == bool(self.pattern):
            raise ValueError("it is unclear which pages are meant. Give either url or pattern")
        if not self.categories and all(getattr(self, key) is None for key in _SETTINGS):
            raise ValueError(f"the entry sets nothing. Add categories, {', '.join(_SETTINGS)}, without a - before it")
        return self


def read_overrides(location: Location, admission: Admission) -> Overrides:
    if (path := location.file(OVERRIDES_FILE)) is None:
        return Overrides([])
    file = YamlFile(path, holds_texts=True)
    if not file.values:
        return Overrides([])
    if not isinstance(file.values, list):
        remedy = "Start each entry with a dash, as in: - url: https://www.abc.com/"
        raise ProfileError(f"{path}:{file.line().number}: this is no list of entries. {remedy}")
    try:
        sections = TypeAdapter(list[_EntrySection]).validate_python(file.values)
    except ValidationError as error:
        raise describe_faults(file, error) from None
    return Overrides([
        entry
        for position, section in enumerate(sections)
        for entry in _entries(file, position, section, location, admission)
    ])  # fmt: skip


def _entries(
    file: YamlFile, position: int, section: _EntrySection, location: Location, admission: Admission
) -> Iterator[Entry]:
    settings = {key: value for key in _SETTINGS if (value := getattr(section, key)) is not None}
    categories = {
        category_name(name.strip(), file.line(position, "categories", name)): values
        for name, values in section.categories.items()
    }
    for number, text in enumerate(section.url):
        line = file.line(position, "url", number)._replace(text="url")  # which may hold a password
        url = page_url(text.strip(), line, location, admission)
        yield Entry(url, settings, categories, line._replace(text=f"url {url}"))
    for number, text in enumerate(section.pattern):
        line = file.line(position, "pattern", number)._replace(text=f"pattern {text}")
        pattern = Pattern.java(text, line, ignore_case=admission.case_insensitive)
        for value in (*settings.values(), *(value for values in categories.values() for value in values)):
            check_groups(pattern, str(value))
        yield Entry(pattern, settings, categories, line)


def page_url(text: str, line: Line, location: Location, admission: Admission) -> str:
    """A web address, a file in the profile's folders, or a path on the first site."""
    url = address_or_path(text, line, location)
    if is_file(url) and url not in admission.scope:
        first_site = next((start for start in admission.starts if start.startswith("http")), None)
        if not (text.startswith("/") and first_site and (url := normalize(text, first_site) or "")):
            remedy = "Write it in full, or as a path that starts with /."
            raise RuleError(line, f"this is no web address, and no file in the profile's folders. {remedy}")
    return admission.identify(url)
