"""Every key of profile.yml."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    ByteSize,
    Field,
    SecretStr,
    field_validator,
    model_validator,
)

from searchbot.profile.options.access import AccessOptions
from searchbot.profile.options.curation import CurationOptions
from searchbot.profile.options.export import ExportOptions
from searchbot.profile.options.file import FileOptions
from searchbot.profile.options.render import RenderOptions
from searchbot.profile.options.schedule import ScheduleOptions
from searchbot.profile.options.search import SearchOptions
from searchbot.profile.options.sections import Host, Many, Section, Selector, Text, Word
from searchbot.profile.options.selection import SelectionOptions
from searchbot.profile.options.source import SourceOptions
from searchbot.rules.pages.regions import Boilerplate


class RegionSection(Section):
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
    level: Word[Literal["debug", "info", "warning", "error", "critical"]] | None = None
    file: Text | None = None


class AbstractSection(Section):
    meta: Many[Text] = ["abstract", "description"]
    words: Annotated[int, Field(ge=0, le=200)] = 40


class Options(
    SourceOptions,
    SelectionOptions,
    AccessOptions,
    RenderOptions,
    FileOptions,
    SearchOptions,
    CurationOptions,
    ExportOptions,
    ScheduleOptions,
):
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
