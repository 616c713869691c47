"""From profile.yml to validated options and text rules."""

from collections.abc import Iterator

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from searchbot.errors import ProfileError
from searchbot.profile.options.model import Options
from searchbot.profile.options.sections import RegionSection
from searchbot.profile.yaml_file import YamlFile
from searchbot.rules.pages.categories import MetaRule, category_name, column_rule
from searchbot.rules.pages.regions import PageField, Region
from searchbot.rules.patterns.pattern import Line, Pattern

MAX_FAULTS_SHOWN = 20

_REMEDIES = {
    "missing": "this key is required. Add it",
    "too_short": "the list is empty. Add an entry",
    "model_type": "keys and values belong here. Write key: value, with a space after the colon",
    "dict_type": "names and values belong here. Write {name: value}, with a space after the colon",
    "string_type": "one piece of text belongs here. Put 'single quotes' around it",
    "string_pattern_mismatch": "the value is empty. Fill it in or remove the key",
    "byte_size": "this is not a size. Write a number and a unit, as in 50MB",
    "byte_size_unit": "this is not a size. Write a number and a unit, as in 50MB",
}


def read_options(file: YamlFile) -> Options:
    try:
        return Options.model_validate(file.values)
    except ValidationError as error:
        raise describe_faults(file, error) from None


def describe_faults(file: YamlFile, error: ValidationError) -> ProfileError:
    return ProfileError("\n".join(_describe(file, fault) for fault in error.errors()[:MAX_FAULTS_SHOWN]))


def _describe(file: YamlFile, fault: ErrorDetails) -> str:
    """The value is never repeated: it may be a secret."""
    keys = (*fault["loc"], fault["ctx"]["key"]) if fault["type"] == "unknown_key" else fault["loc"]
    name = ".".join(key for key in keys if isinstance(key, str))
    message = _REMEDIES.get(fault["type"], fault["msg"].removeprefix("Value error, ").replace("Input ", "the value "))
    ending = "" if message.endswith((".", "?", "/", "]")) else "."
    return f"{file.path}:{file.line(*keys).number}: {f'{name}: ' if name else ''}{message}{ending}"


def read_regions(file: YamlFile, options: Options) -> Iterator[Region]:
    for key, sections in (("keep", options.keep), ("ignore", options.ignore)):
        for position, section in enumerate(sections):
            line = file.line(key, position)._replace(text=f"{key} {section.css or section.begin}")
            url = Pattern.java(section.url, line, ignore_case=options.case_insensitive_paths) if section.url else None
            yield Region(line, key == "keep", _markers(section, line), section.css, url)


def _markers(section: RegionSection, line: Line) -> tuple[Pattern, Pattern] | None:
    if section.begin is None or section.end is None:
        return None
    begin, end = (
        Pattern.java(marker, line, ignore_case=True, dot_all=True) if section.regex else Pattern.literal(marker, line)
        for marker in (section.begin, section.end)
    )
    return begin, end


def read_fields(file: YamlFile, options: Options) -> Iterator[tuple[PageField, MetaRule | None]]:
    for position, section in enumerate(options.fields):
        line = file.line("fields", position)._replace(text=f"field {section.css or section.xpath}")
        url = Pattern.java(section.url, line, ignore_case=options.case_insensitive_paths) if section.url else None
        attribute = section.attribute and section.attribute.strip()
        field = PageField(section.css, section.xpath, attribute, url, section.field, line)
        category = section.category and category_name(section.category.strip(), line)
        yield field, MetaRule(field.tag, category, line) if category else None


def read_column_rules(file: YamlFile, options: Options) -> Iterator[MetaRule]:
    for position, database in enumerate(options.databases):
        for category, column in database.categories.items():
            line = file.line("databases", position, "categories", category)._replace(text=f"column {column}")
            yield column_rule(column, category, line)
