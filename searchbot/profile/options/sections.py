"""The keys of profile.yml that hold keys of their own. Those for logins are in access.py."""

import re
from string import Formatter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, field_validator, model_validator

from searchbot.profile.options.values import Duration, Host, Many, Section, Selector, Text, UrlPattern, Word
from searchbot.profile.xpaths import checked_xpath
from searchbot.rules.pages.field_rules import Drop, FieldName
from searchbot.rules.pages.regions import DocumentField
from searchbot.rules.urls.addresses import resolve


class ListSection(Section):
    """An entry of start_url_lists or single_page_lists: where a list of URLs is."""

    source: Text  # a file or a URL
    prefix: Text | None = None


UrlList = Annotated[ListSection, BeforeValidator(lambda value: {"source": value} if isinstance(value, str) else value)]


class FilesSection(Section):
    """files: which files of a folder are read, by their names."""

    include: Many[Text] = ["*"]
    exclude: Many[Text] = []


class RewriteSection(Section):
    """An entry of url_rewrites: how to change the link that a search result shows."""

    prefix: Text | None = None
    pattern: Text | None = None
    to: str

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.prefix is None) == (self.pattern is None):
            raise ValueError("it is unclear what to rewrite. Give either prefix or pattern")
        return self


class DatabaseSection(Section):
    """An entry of databases: a query, and how each of its rows becomes a page."""

    url: SecretStr
    query: Text
    url_template: Text
    title: Text | None = None
    text: Annotated[Many[Text], Field(min_length=1)]
    html: bool = False
    timeout: Annotated[float, Field(gt=0)] = 600  # seconds without a row
    categories: dict[str, Text] = {}  # each category's column
    readers: Text | None = None  # the column with the groups that may find a row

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


class RequireSection(Section):
    """require: the prefixes and patterns that URLs must match."""

    prefixes: Many[Text] = []
    patterns: Many[Text] = []


class ExcludeSection(RequireSection):
    """exclude: the prefixes, patterns and text by which URLs are left out."""

    contains: Many[Text] = []


class FieldSection(Section):
    """An entry of exclude_by_field: what a page must hold to be left out."""

    field: Word[FieldName]
    name: Text | None = None
    match: Text
    drop: Word[Drop] = "page"

    @model_validator(mode="after")
    def _names_a_tag_if_needed(self) -> Self:
        if (self.field == "meta") != (self.name is not None):
            raise ValueError("name goes with field: meta, and says which meta tag. Give both or neither")
        return self


class BrowserSection(Section):
    """browser: which browser renders pages, and how long it waits for them."""

    wait_for: Selector | None = None
    quiet: Annotated[float, Field(gt=0, le=60)] = 0.5
    timeout: Annotated[float, Field(gt=0, le=600)] = 20
    pages: Annotated[int, Field(ge=1, le=64)] | None = None  # None suits the browser
    hosts: Many[Host] = []
    executable: Text | None = None


class PageFieldSection(Section):
    """An entry of fields: the element of a page that fills a category, or a field of its document."""

    category: Text | None = None
    field: Word[DocumentField] | None = None
    css: Selector | None = None
    xpath: Annotated[Text, AfterValidator(checked_xpath)] | None = None
    attribute: Text | None = None
    url: Text | None = None

    @model_validator(mode="after")
    def _has_one_selector(self) -> Self:
        if (self.css is None) == (self.xpath is None):
            raise ValueError("it is unclear what to select. Give either css or xpath")
        if (self.category is None) == (self.field is None):
            raise ValueError("it is unclear what to fill. Give either category or field")
        return self


class SinkSection(Section):
    """An entry of sinks: a user's class that gets every change to the documents."""

    class_path: str = Field(alias="class")
    name: Text | None = None
    options: dict[str, Any] = Field(default={}, exclude=True, repr=False)  # they may hold secrets

    @property
    def known_as(self) -> str:
        return self.name or self.class_path

    @field_validator("class_path")
    @classmethod
    def _names_module_and_class(cls, path: str) -> str:
        if not re.fullmatch(r"\w+(\.\w+)*[.:]\w+", path := path.strip()):
            raise ValueError("write the module and the class, as in mine.Table for the class Table in mine.py")
        return path.replace(":", ".")


NamedSink = Annotated[SinkSection, BeforeValidator(lambda value: {"class": value} if isinstance(value, str) else value)]


class RevisitSection(Section):
    """An entry of revisit: the shortest and longest time between visits to some URLs."""

    url: UrlPattern | None = None
    min: Duration | None = None
    max: Duration | None = None

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min and self.max and self.min > self.max:
            raise ValueError("min is longer than max. Swap the two")
        return self


class RegionSection(Section):
    """An entry of keep or ignore: a part of pages, by two markers or a selector."""

    begin: Text | None = None
    end: Text | None = None
    regex: bool = False
    css: Selector | None = None
    url: Text | None = None

    @model_validator(mode="after")
    def _has_one_way_to_select(self) -> Self:
        if (self.begin is None, self.end is None) != (self.css is not None,) * 2:
            raise ValueError("the rule selects nothing clear. Give either both begin and end, or css")
        return self


class ElasticsearchSection(Section):
    """elasticsearch: the cluster's address and login."""

    url: SecretStr | None = None
    cloud_id: Text | None = None
    api_key: SecretStr | None = None
    username: Text | None = None
    password: SecretStr | None = None
    ca_file: Text | None = None

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if self.url and self.cloud_id:
            raise ValueError("url and cloud_id both name a cluster. Keep one of the two")
        if self.api_key and self.password:
            raise ValueError("api_key and password are two ways to log in. Keep one of the two")
        if bool(self.username) != bool(self.password):
            raise ValueError("username and password go together. Give both, and neither empty")
        return self


class LogSection(Section):
    """log: how much is logged, and where."""

    level: Word[Literal["debug", "info", "warning", "error", "critical"]] | None = None
    file: Text | None = None


class AbstractSection(Section):
    """abstract: which meta tags give a page's abstract, or else how many of its first words."""

    meta: Many[Text] = ["abstract", "description"]
    words: Annotated[int, Field(ge=0, le=200)] = 40
