"""The keys of profile.yml that say what is left out."""

from typing import Literal, Self

from pydantic import field_validator, model_validator

from searchbot.profile.options.sections import Many, Section, Text, Word
from searchbot.rules.pages.field_rules import Drop, FieldName
from searchbot.rules.urls.url_filter import FilterMode


class RequireSection(Section):
    prefixes: Many[Text] = []
    patterns: Many[Text] = []


class ExcludeSection(RequireSection):
    contains: Many[Text] = []


class FieldSection(Section):
    field: Word[FieldName]
    name: Text | None = None
    match: Text
    drop: Word[Drop] = "page"

    @model_validator(mode="after")
    def _names_a_tag_if_needed(self) -> Self:
        if (self.field == "meta") != (self.name is not None):
            raise ValueError("name goes with field: meta, and says which meta tag. Give both or neither")
        return self


class SelectionOptions(Section):
    url_filter_mode: Word[FilterMode] = "all"
    exclude: ExcludeSection | None = None
    require: RequireSection | None = None
    exclude_by_field: Many[FieldSection] = []
    stay_below_start: bool = False
    case_insensitive_paths: bool = False
    skip_untitled: bool = False
    robots_txt: Word[Literal["obey", "ignore"]] = "obey"

    @field_validator("robots_txt", mode="before")
    @classmethod
    def _read_switch(cls, value: object) -> object:
        return {"on": "obey", "true": "obey", "off": "ignore", "false": "ignore"}.get(str(value).lower(), value)
