"""The keys of profile.yml that say where a crawl starts."""

import re
from string import Formatter
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, SecretStr, field_validator, model_validator

from searchbot.profile.options.sections import Many, Section, Text, WebAddress
from searchbot.rules.urls.addresses import resolve


class ListSection(Section):
    source: Text  # a file or a URL
    prefix: Text | None = None


UrlList = Annotated[ListSection, BeforeValidator(lambda value: {"source": value} if isinstance(value, str) else value)]


class FilesSection(Section):
    include: Many[Text] = ["*"]
    exclude: Many[Text] = []


class RewriteSection(Section):
    prefix: Text | None = None
    pattern: Text | None = None
    to: str

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.prefix is None) == (self.pattern is None):
            raise ValueError("it is unclear what to rewrite. Give either prefix or pattern")
        return self


class DatabaseSection(Section):
    url: SecretStr
    query: Text
    url_template: Text
    title: Text | None = None
    text: Annotated[Many[Text], Field(min_length=1)]
    html: bool = False
    timeout: Annotated[float, Field(gt=0)] = 600  # seconds without a row
    categories: dict[str, Text] = {}  # each category's column

    @field_validator("categories", mode="before")
    @classmethod
    def _name_after_columns(cls, value: object) -> object:
        columns = value if isinstance(value, list) else [value]
        return value if isinstance(value, dict) else {str(column): column for column in columns}

    @field_validator("url_template")
    @classmethod
    def _names_a_column(cls, template: str) -> str:
        fields = [field for _, field, _, _ in Formatter().parse(template) if field is not None]
        if not (fields and all(re.fullmatch(r"[\w ]+", field) for field in fields) and resolve(template)):
            raise ValueError("write a web address with columns in braces, as in https://www.abc.com/products/{id}")
        if "{" in template.partition("#")[2]:
            raise ValueError("what follows # does not tell addresses apart. Put the column before it")
        return template


class SourceOptions(Section):
    start_urls: Many[Text] = []  # web addresses, folders or files
    start_url_lists: Many[UrlList] = []
    single_pages: Many[Text] = []
    single_page_lists: Many[UrlList] = []
    sitemaps: Many[WebAddress] = []
    sitemaps_from_robots: bool = True
    feeds: Many[WebAddress] = []
    databases: Many[DatabaseSection] = []
    files: FilesSection | None = None
    url_rewrites: Many[RewriteSection] = []
