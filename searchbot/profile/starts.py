"""Every URL that a profile names, with its local lists read in."""

import re
from collections.abc import Iterator
from pathlib import Path

from searchbot.profile.locations import Location
from searchbot.profile.options.model import Options
from searchbot.profile.options.sections import ListSection
from searchbot.profile.options.values import web_address
from searchbot.profile.text_files import rule_lines
from searchbot.profile.yaml_file import YamlFile
from searchbot.rules.patterns.pattern import Line, RuleError
from searchbot.rules.urls.addresses import file_path, file_url, is_file, with_prefix
from searchbot.rules.urls.roles import Role, Start

DATABASE_URL = "database://databases/{}"

Starts = Iterator[tuple[str, Start]]

_LOOKS_LIKE_A_HOST = re.compile(
    r"www\.|localhost\b|[\w.-]+:\d+(/|$)|([\w-]+\.)+((?!html?\b|pdf\b|txt\b|md\b|docx?\b)[a-z]{2,}|\d+)(/|$)",
    re.IGNORECASE,
)


def read_starts(file: YamlFile, options: Options, location: Location) -> Starts:
    """A URL that is named twice has the role that comes first."""
    for role, list_role, key, lists_key in (
        (Role.PAGE, Role.LIST, "start_urls", "start_url_lists"),
        (Role.SINGLE, Role.SINGLE_LIST, "single_pages", "single_page_lists"),
    ):
        for position, text in enumerate(getattr(options, key)):
            yield _start(text, role, _line(file, key, position), location)
        for position, section in enumerate(getattr(options, lists_key)):
            yield from _list(section, role, list_role, _line(file, lists_key, position), location)
    for key in ("sitemaps", "feeds"):
        for position, url in enumerate(getattr(options, key)):
            yield url, Start(Role.SITEMAP, _line(file, key, position))
    for position in range(len(options.databases)):
        yield DATABASE_URL.format(position + 1), Start(Role.DATABASE, _line(file, "databases", position))


def _line(file: YamlFile, key: str, position: int) -> Line:
    """Without the value, which may hold a password."""
    return file.line(key, position)._replace(text=key)


def _list(section: ListSection, role: Role, list_role: Role, line: Line, location: Location) -> Starts:
    if re.match("https?:", section.source, re.IGNORECASE):
        yield _web_address(section.source, line), Start(list_role, line, section.prefix)
        return
    for entry in rule_lines(location.path(section.source)):
        text = with_prefix(entry.text, section.prefix)
        entry = Line(section.source, entry.number, "a list")
        # /about in a list is far more likely a page than a folder.
        if not re.match("(https?|file):", text, re.IGNORECASE):
            raise RuleError(entry, "this is no full URL. Start it with https:// or file:, or give the list a prefix.")
        yield _start(text, role, entry, location)


def _start(text: str, role: Role, line: Line, location: Location) -> tuple[str, Start]:
    url = address_or_path(text, line, location)
    if is_file(url) and url.endswith("/"):
        if url == "file:///":
            raise RuleError(line, "/ is this whole computer. Name a folder, or write a site's address in full.")
        if role is Role.SINGLE:
            raise RuleError(line, "a folder is no single page. Put it in start_urls.")
        role = Role.FOLDER
    return url, Start(role, line)


def address_or_path(text: str, line: Line, location: Location) -> str:
    """A folder's URL ends in a slash. A missing one is no mistake in the profile: it may be unmounted."""
    text = text.strip()
    if re.match("file:", text, re.IGNORECASE):
        path = file_path(text)
    else:
        path = location.path(text)
        if re.match(r"[a-z]+:/|https?\b", text, re.IGNORECASE) or (
            _LOOKS_LIKE_A_HOST.match(text) and not path.exists()
        ):
            return _web_address(text, line)
    return file_url(path, is_folder=_is_folder(path, text))


def _is_folder(path: Path, text: str) -> bool:
    try:
        return path.is_dir() if path.exists() else text.endswith("/") or not path.suffix
    except OSError:
        return not path.suffix


def _web_address(text: str, line: Line) -> str:
    try:
        return web_address(text)
    except ValueError as error:
        raise RuleError(line, str(error)) from None
