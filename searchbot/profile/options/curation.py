"""The keys of profile.yml that fill categories from pages and name sinks."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from searchbot.profile.options.sections import Many, Section, Selector, Text
from searchbot.profile.xpaths import checked_xpath


class PageFieldSection(Section):
    category: Text
    css: Selector | None = None
    xpath: Annotated[Text, AfterValidator(checked_xpath)] | None = None
    attribute: Text | None = None
    url: Text | None = None

    @model_validator(mode="after")
    def _has_one_selector(self) -> Self:
        if (self.css is None) == (self.xpath is None):
            raise ValueError("it is unclear what to select. Give either css or xpath")
        return self


class SinkSection(Section):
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


class CurationOptions(Section):
    fields: Many[PageFieldSection] = []
    sinks: Many[NamedSink] = []
