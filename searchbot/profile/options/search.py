"""The keys of profile.yml that say how text is split into words and stemmed."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from searchbot.profile.options.sections import Section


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


Characters = Annotated[str, BeforeValidator(_characters)]


class SearchOptions(Section):
    join_characters: Annotated[Characters, AfterValidator(_joining)] = ""
    split_characters: Characters = ""
    default_language: Annotated[str, AfterValidator(_language)] = "en"

    @model_validator(mode="after")
    def _has_one_role_for_a_character(self) -> Self:
        if both := sorted(set(self.join_characters) & set(self.split_characters)):
            raise ValueError(f"{both[0]} is in both join_characters and split_characters. Keep it in one")
        return self
