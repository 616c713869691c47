"""The types of the values in profile.yml, and the base class of its sections."""

import re
from difflib import get_close_matches
from typing import Annotated, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)
from pydantic_core import PydanticCustomError

from searchbot.profile.yaml_file import plain_key
from searchbot.rules.pages.file_types import BY_EXTENSION, FILE_TYPES
from searchbot.rules.patterns.pattern import Line, Pattern, RuleError
from searchbot.rules.schedule.durations import parse_duration
from searchbot.rules.urls.addresses import normalize
from searchbot.rules.urls.scope import parse_host

T = TypeVar("T")


def web_address(text: str) -> str:
    if re.match(r"\s*https?://[^/?#]*@", text, re.IGNORECASE):
        raise ValueError("a URL cannot hold a user name or password, which would end up in the index. Remove them")
    if re.search(r"[\s,;]https?://", text.strip(), re.IGNORECASE):
        raise ValueError("this holds several URLs. Write them as a list: [first, second]")
    url = normalize(text)
    if url is None:
        raise ValueError("this is not a web address. Write it in full, as in https://www.abc.com/")
    return url


def _selector(css: str) -> str:
    import turbohtml  # slow to import, and few profiles need it here

    try:
        turbohtml.parse("").select(css)
    except ValueError as error:
        raise ValueError(f"{error}. Write a selector such as main or 'div#content'") from None
    return css


def _url_pattern(source: str) -> str:
    try:
        Pattern.java(source, Line("", 0, source))  # whoever reports the error knows the line
    except RuleError as error:
        raise ValueError(error.cause) from None
    return source


def _file_type(text: str) -> str:
    if name := BY_EXTENSION.get(text.strip().lower().removeprefix(".")):
        return name
    raise ValueError(f"searchbot reads no such type. Write a list of: {', '.join(FILE_TYPES)}")


def _tesseract_language(text: str) -> str:
    if not re.fullmatch(r"(script/)?\w{3,}", text):
        raise ValueError("this is not a language of Tesseract. Write a list of its names, as in [eng, deu]")
    return text


def _characters(value: object) -> str:
    written = "".join(map(str, value)) if isinstance(value, list) else str(value)
    return "".join(sorted(set("".join(written.split()))))


def _joining(characters: str) -> str:
    if any(character.isalnum() or character in '"*()' for character in characters):
        raise ValueError(
            "letters and digits are part of words already, and \" * ( ) belong to searches. Write as in '+#'"
        )
    return characters


def _language(text: str) -> str:
    if not re.fullmatch(r"[a-z]{2,3}([-_]\w+)*|none", code := text.strip().lower()):
        raise ValueError("this is not a language code. Write one such as en or de, or none")
    return re.split("[-_]", code)[0]


Many = Annotated[list[T], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
Word = Annotated[T, BeforeValidator(lambda value: re.sub("[_ ]", "-", str(value).strip().lower()))]
Text = Annotated[str, Field(pattern=r"\S")]
Selector = Annotated[Text, AfterValidator(_selector)]
UrlPattern = Annotated[str, AfterValidator(_url_pattern)]
Host = Annotated[str, AfterValidator(parse_host)]
WebAddress = Annotated[str, AfterValidator(web_address)]
Characters = Annotated[str, BeforeValidator(_characters)]
Duration = Annotated[float, BeforeValidator(parse_duration)]
JoiningCharacters = Annotated[Characters, AfterValidator(_joining)]
Language = Annotated[str, AfterValidator(_language)]
OcrLanguage = Annotated[str, AfterValidator(_tesseract_language)]
FileTypeName = Annotated[str, AfterValidator(_file_type)]


class Section(BaseModel):
    """A mapping in a YAML file. It refuses an unknown key, and suggests the nearest known one."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: object) -> object:
        if not isinstance(values, dict):
            return values
        values = {plain_key(key): value for key, value in values.items()}
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in values:
            if key not in known:
                nearest = get_close_matches(key, known, n=1, cutoff=0.5)
                remedy = f"Did you mean {nearest[0]}?" if nearest else f"Use one of: {', '.join(known)}."
                if values[key] is None and not nearest:
                    # It may be the tail of a password, so it is not repeated.
                    raise ValueError("a key has no value. Put 'single quotes' around a value that holds a comma")
                raise PydanticCustomError("unknown_key", "unknown key. {remedy}", {"key": key, "remedy": remedy})
        return {key: value for key, value in values.items() if value is not None}
