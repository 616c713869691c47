"""Every key of profile.yml."""

import re
from typing import Annotated, Literal, Self, get_args

from pydantic import (
    ByteSize,
    Field,
    SecretStr,
    TypeAdapter,
    field_validator,
    model_validator,
)

from searchbot.profile.options.access import AuthSection, Cookies, Headers, ProxyUrl
from searchbot.profile.options.sections import (
    AbstractSection,
    BrowserSection,
    DatabaseSection,
    ElasticsearchSection,
    ExcludeSection,
    FieldSection,
    FilesSection,
    LogSection,
    NamedSink,
    PageFieldSection,
    RegionSection,
    RequireSection,
    RevisitSection,
    RewriteSection,
    UrlList,
)
from searchbot.profile.options.values import (
    Characters,
    FileTypeName,
    Host,
    JoiningCharacters,
    Language,
    Many,
    OcrLanguage,
    Section,
    Text,
    UrlPattern,
    WebAddress,
    Word,
)
from searchbot.profile.yaml_file import YamlFile
from searchbot.rules.pages.file_types import FILE_TYPES, FileRules
from searchbot.rules.pages.regions import Boilerplate
from searchbot.rules.pages.rendering import RenderMode, RenderRules
from searchbot.rules.patterns.pattern import Pattern
from searchbot.rules.schedule.cron import parse_cron
from searchbot.rules.urls.url_filter import FilterMode


class Options(Section):
    """The validated content of profile.yml. A new key is a new field here."""

    # Where a crawl starts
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

    # What is left out
    url_filter_mode: Word[FilterMode] = "all"
    exclude: ExcludeSection | None = None
    require: RequireSection | None = None
    exclude_by_field: Many[FieldSection] = []
    stay_below_start: bool = False
    case_insensitive_paths: bool = False
    skip_untitled: bool = False
    robots_txt: Word[Literal["obey", "ignore"]] = "obey"
    ignore_meta_robots: Many[UrlPattern] = []

    # How to reach an intranet
    auth: Many[AuthSection] = []
    headers: Headers = {}
    cookies: Cookies = {}
    proxy: ProxyUrl | None = None
    ca_file: Text | None = None
    user_agent: Annotated[str, Field(pattern=r"^[^\r\n]*\S[^\r\n]*$")] | None = None

    # JavaScript
    render: RenderMode | list[str] = "auto"
    browser: BrowserSection = Field(default_factory=BrowserSection)

    # Files
    file_types: Annotated[Many[FileTypeName], Field(min_length=1)] = list(FILE_TYPES)
    web_images: bool = False
    pdf_passwords: Many[SecretStr] = []
    ocr: bool = False
    ocr_languages: Annotated[Many[OcrLanguage], Field(min_length=1)] = ["eng"]

    # How text is split into words and stemmed
    join_characters: JoiningCharacters = ""
    split_characters: Characters = ""
    default_language: Language = "en"
    semantic: bool | str = False  # search by meaning: with a default model, or the one of that name or folder

    # Categories from pages, and sinks
    fields: Many[PageFieldSection] = []
    sinks: Many[NamedSink] = []

    # Exports
    export_key: Text | None = None  # the name of a meta tag

    # When pages are fetched again
    schedule: str | None = None  # a cron expression; None is continuous
    revisit: Many[RevisitSection] = []

    # Limits, the text of pages, and servers
    hosts: Many[Host] = []
    max_depth: Annotated[int, Field(ge=0)] | None = None
    max_pages: Annotated[int, Field(ge=1)] | None = None
    max_bytes: Annotated[ByteSize, Field(ge=1)] = ByteSize(50_000_000)
    concurrency: Annotated[int, Field(ge=1, le=256)] = 4
    delay: Annotated[float, Field(ge=0, le=3600)] | None = None  # None is auto
    timeout: Annotated[float, Field(gt=0, le=3600)] = 30
    keep: Many[RegionSection] = []
    ignore: Many[RegionSection] = []
    boilerplate: Word[Boilerplate] = "auto"
    abstract: AbstractSection = Field(default_factory=AbstractSection)
    elasticsearch: ElasticsearchSection | None = None
    ledger: SecretStr | None = None
    log: LogSection | None = None

    @field_validator("robots_txt", mode="before")
    @classmethod
    def _read_switch(cls, value: object) -> object:
        return {"on": "obey", "true": "obey", "off": "ignore", "false": "ignore"}.get(str(value).lower(), value)

    @field_validator("render", mode="plain")
    @classmethod
    def _read_mode_or_patterns(cls, value: object) -> object:
        if isinstance(value, list):
            return TypeAdapter(list[UrlPattern]).validate_python(value)
        if (word := str(value).strip().lower()) not in get_args(RenderMode):
            raise ValueError("write auto, always, never, or a list of URL patterns such as ['/app/']")
        return word

    @field_validator("semantic", mode="plain")
    @classmethod
    def _read_switch_or_model(cls, value: object) -> object:
        if isinstance(value, list | dict) or not (text := str(value).strip()):
            raise ValueError("write true, false, a model's name on Hugging Face, or its folder")
        switches = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)
        return switches.get(text.lower(), text)

    def render_rules(self, file: YamlFile) -> RenderRules:
        line = file.line("render") if "render" in self.model_fields_set else None
        if isinstance(self.render, str):
            return RenderRules(self.render, line)
        return RenderRules([Pattern.java(text, file.line("render", n)) for n, text in enumerate(self.render)], line)

    def file_rules(self) -> FileRules:
        return FileRules(
            frozenset(self.file_types),
            self.web_images,
            tuple(self.ocr_languages) if self.ocr else (),
            tuple(password.get_secret_value() for password in self.pdf_passwords),
        )

    @model_validator(mode="after")
    def _has_one_role_for_a_character(self) -> Self:
        if both := sorted(set(self.join_characters) & set(self.split_characters)):
            raise ValueError(f"{both[0]} is in both join_characters and split_characters. Keep it in one")
        return self

    @field_validator("schedule")
    @classmethod
    def _read_schedule(cls, text: str) -> str | None:
        if text.strip().lower() in ("continuous", "continuously"):
            return None
        try:
            return parse_cron(text)
        except ValueError as error:
            remedy = "Write continuous, daily, or minute, hour, day, month and weekday, as in '30 2 * * mon-fri'"
            raise ValueError(f"{error}. {remedy}") from None

    @field_validator("ledger")
    @classmethod
    def _read_postgresql_url(cls, value: SecretStr) -> SecretStr | None:
        if not (url := value.get_secret_value().strip()):
            return None
        if not (scheme := re.match(r"postgres(ql)?(\+\w+)?://", url, re.IGNORECASE)):
            raise ValueError("write a PostgreSQL URL such as postgresql://USER:PASSWORD@HOST/DATABASE, or leave it out")
        if re.search("@.*@|[/?#].*@", url[scheme.end() :].partition("?")[0]):  # or the rest would show as a host
            raise ValueError("the password holds an @ or a /. Write those as %40 and %2F")
        return SecretStr(f"postgresql://{url[scheme.end() :]}")

    @field_validator("delay", mode="before")
    @classmethod
    def _read_auto(cls, value: object) -> object:
        if not re.fullmatch(r"auto|[\d.]+", text := str(value).strip().lower()):
            raise ValueError("write auto, or seconds such as 0.5")
        return None if text == "auto" else text
