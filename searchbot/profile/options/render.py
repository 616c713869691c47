"""The keys of profile.yml that say how to render JavaScript."""

from typing import Annotated, get_args

from pydantic import Field, TypeAdapter, field_validator

from searchbot.profile.options.sections import Host, Many, Section, Selector, Text, UrlPattern
from searchbot.profile.yaml_file import YamlFile
from searchbot.rules.pages.rendering import RenderMode, RenderRules
from searchbot.rules.patterns.pattern import Pattern


class BrowserSection(Section):
    wait_for: Selector | None = None
    quiet: Annotated[float, Field(gt=0, le=60)] = 0.5
    timeout: Annotated[float, Field(gt=0, le=600)] = 20
    pages: Annotated[int, Field(ge=1, le=64)] | None = None  # None suits the browser
    hosts: Many[Host] = []
    executable: Text | None = None


class RenderOptions(Section):
    render: RenderMode | list[str] = "auto"
    browser: BrowserSection = Field(default_factory=BrowserSection)

    @field_validator("render", mode="plain")
    @classmethod
    def _read_mode_or_patterns(cls, value: object) -> object:
        if isinstance(value, list):
            return TypeAdapter(list[UrlPattern]).validate_python(value)
        if (word := str(value).strip().lower()) not in get_args(RenderMode):
            raise ValueError("write auto, always, never, or a list of URL patterns such as ['/app/']")
        return word

    def render_rules(self, file: YamlFile) -> RenderRules:
        line = file.line("render") if "render" in self.model_fields_set else None
        if isinstance(self.render, str):
            return RenderRules(self.render, line)
        return RenderRules([Pattern.java(text, file.line("render", n)) for n, text in enumerate(self.render)], line)
