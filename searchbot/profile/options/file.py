"""The keys of profile.yml that say how to read files."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr

from searchbot.profile.options.sections import Many, Section
from searchbot.rules.pages.file_types import BY_EXTENSION, FILE_TYPES, FileRules


def _file_type(text: str) -> str:
    if name := BY_EXTENSION.get(text.strip().lower().removeprefix(".")):
        return name
    raise ValueError(f"searchbot reads no such type. Write a list of: {', '.join(FILE_TYPES)}")


def _tesseract_language(text: str) -> str:
    if not re.fullmatch(r"(script/)?\w{3,}", text):
        raise ValueError("this is not a language of Tesseract. Write a list of its names, as in [eng, deu]")
    return text


class FileOptions(Section):
    file_types: Annotated[Many[Annotated[str, AfterValidator(_file_type)]], Field(min_length=1)] = list(FILE_TYPES)
    web_images: bool = False
    pdf_passwords: Many[SecretStr] = []
    ocr: bool = False
    ocr_languages: Annotated[Many[Annotated[str, AfterValidator(_tesseract_language)]], Field(min_length=1)] = ["eng"]

    def file_rules(self) -> FileRules:
        return FileRules(
            frozenset(self.file_types),
            self.web_images,
            tuple(self.ocr_languages) if self.ocr else (),
            tuple(password.get_secret_value() for password in self.pdf_passwords),
        )
