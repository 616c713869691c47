"""Markdown, with the properties in its YAML front matter."""

import re
from collections.abc import Iterator

import pyromark
import yaml
from pyromark import Options

from searchbot.extract.formats.converted_html import add_html
from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.text import decode

_SYNTAX = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_TASKLISTS
_FRONT_MATTER = re.compile(r"---\r?\n(.{0,20000}?)\n---\r?\n", re.DOTALL)
_NOTE_NUMBER = re.compile(r'<sup class="footnote-[^"]*">.*?</sup>')  # it would stick to the word before it


def read(file: File, draft: Draft) -> None:
    text = decode(file, draft)
    if (front := _FRONT_MATTER.match(text)) and (properties := list(_properties(front[1]))):
        draft.add_properties(properties)
        text = text[front.end() :]
    first_heading = add_html(_NOTE_NUMBER.sub("", pyromark.html(text, options=_SYNTAX)), draft)
    draft.add_properties([("title", first_heading)])


def _properties(source: str) -> Iterator[tuple[str, str]]:
    try:
        values = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return
    for name, value in values.items() if isinstance(values, dict) else ():
        yield from ((name, item) for item in (value if isinstance(value, list) else [value]) if isinstance(item, str))
