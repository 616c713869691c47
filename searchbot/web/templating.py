"""HTML from templates, in which every value is escaped."""

import re
from datetime import date
from urllib.parse import unquote

import jinja2
from aiohttp import web

from searchbot.rules.pages.file_types import FILE_TYPES
from searchbot.terminal import counted, printable
from searchbot.web.settings import Settings
from searchbot.web.snippets import marked_section, marked_snippet, marked_title

_LINKABLE = re.compile(r"(https?|file)://", re.IGNORECASE)
_FILE_TYPE_NAMES = {kind.media_type: name.upper() for name, kind in FILE_TYPES.items() if name != "html"}


class Templates:
    """Renders the HTML pages."""

    def __init__(self, settings: Settings, assets_version: str) -> None:
        self._environment = environment = jinja2.Environment(
            loader=jinja2.PackageLoader("searchbot.web"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.globals.update(title=settings.title, custom_css=bool(settings.css), version=assets_version)
        environment.filters.update(
            counted=counted,
            day=_day,
            file_type=_FILE_TYPE_NAMES.get,
            marked_section=marked_section,
            marked_snippet=marked_snippet,
            marked_title=marked_title,
            number="{:,}".format,
            printable=printable,
            trail=_trail,
        )
        environment.tests["linkable"] = lambda url: bool(_LINKABLE.match(url))
        for name in environment.list_templates():  # or the first visitor would wait for the compiler
            environment.get_template(name)

    def page(self, request: web.Request, name: str, status: int = 200, /, **values: object) -> web.Response:
        # Links are relative, so that a proxy can put the page under any path.
        root = "../" * (request.rel_url.raw_path.count("/") - 1) or "./"
        html = self._environment.get_template(f"{name}.html").render(values, root=root)
        return web.Response(
            body=html.encode(errors="replace"), status=status, content_type="text/html", charset="utf-8"
        )


def _trail(url: str) -> str:
    """An address as people read it: abc.com › news › 2026."""
    steps = _LINKABLE.sub("", url, count=1).split("/")
    return printable(" › ".join(unquote(step) for step in steps if step))


def _day(timestamp: object) -> str:
    try:
        day = date.fromisoformat(str(timestamp)[:10])
    except ValueError:  # a pipeline may write what it likes
        return str(timestamp)
    return f"{day.day} {day:%b} {day.year}"
