"""Which pages go to the browser, and whether what it showed may stand for the page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from searchbot.rules.pages.file_types import media_type
from searchbot.rules.pages.shells import LITTLE_TEXT, has_text, is_blank, is_shell, main_text
from searchbot.rules.patterns.pattern import Line, Pattern

RenderMode = Literal["auto", "always", "never"]

RENDERED_TYPE = "text/html; charset=utf-8; rendered=1"
MAX_COMPARED_TEXT = 100_000
SHRUNKEN = 0.8  # of the last good text

_NOT_FOUND = re.compile(
    r"\b404\b|not found|(?:not|n.t) (?:be found|find|exist)|no such|nothing (?:to see )?here|unknown (?:page|route)"
    r"|nicht gefunden|existiert nicht|introuvable|non trouvé|n(?:o|ão) encontrad|non trovat|niet gevonden"
    r"|nie znalezion|не найден|見つかりません|未找到|不存在|찾을 수 없",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class RenderRules:
    """Decides by the key render whether a page goes to the browser."""

    choice: RenderMode | Sequence[Pattern]
    line: Line | None = None  # none for the default

    def renders(self, url: str, html: bytes) -> bool:
        if self.choice == "auto":
            return is_shell(html)
        return self.choice == "always" or self._matching(url) is not None

    def explain(self, url: str, stored_type: str | None = None) -> str:
        """One line. `stored_type` is the Content-Type of the stored response, if there is one."""
        source = self.line or "the default (render: auto)"
        if self.choice == "auto":
            verdict = f"only if its HTML is an empty shell, by {source}"
        elif isinstance(self.choice, str):
            verdict = f"{'yes, if it is HTML' if self.choice == 'always' else 'no'}, by {source}"
        elif pattern := self._matching(url):
            verdict = f"yes, if it is HTML, by {pattern.line}"
        else:
            verdict = f"no, it matches no pattern of {source}"
        if stored_type is None:
            return verdict
        return f"{verdict}; the stored page was {'' if was_rendered(stored_type) else 'not '}rendered"

    def _matching(self, url: str) -> Pattern | None:
        patterns = () if isinstance(self.choice, str) else self.choice
        return next((pattern for pattern in patterns if pattern.search_url(url)), None)


def was_rendered(content_type: str) -> bool:
    return content_type == RENDERED_TYPE


def is_html(content_type: str, body: bytes) -> bool:
    """Servers also send PDF and Office files as text/html, or with no type."""
    declared, opening = media_type(content_type), body[:1024]
    if not opening or b"%PDF-" in opening or opening.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        return False
    return declared in ("text/html", "application/xhtml+xml") or (not declared and opening.lstrip().startswith(b"<"))


def not_found_text(html: bytes) -> str | None:
    """The page's text, if it has the words of an error view. An article may have them too."""
    text = main_text(html, MAX_COMPARED_TEXT).decode(errors="replace")
    return text if _NOT_FOUND.search(text) else None


def may_stand_unrendered(shell: bytes, last_good: bytes | None) -> bool:
    """Whether to index a shell's own text when it cannot be rendered. Not if that would replace a page's real text."""
    text, before = (main_text(html, LITTLE_TEXT) for html in (shell, last_good or b""))
    return has_text(shell) and len(before) < LITTLE_TEXT and (is_blank(before) or not is_blank(text))


@dataclass(frozen=True)
class Troubles:
    """What a page asked for and did not get. Each is worded as the cause of a failure."""

    broken: str | None = None
    denied: str | None = None  # 401 or 403: an expired login, but also what many sites tell every guest
    unfinished: str | None = None  # at the deadline
    outside: str | None = None

    def against_redirect(self, *, is_known: bool) -> str | None:
        """Why a script's redirect is not believed: after a failed request, it leads to an error or login page."""
        return self.broken or (self.denied if is_known else None)

    def against_page(self, html: bytes, last_good: bytes | None) -> str | None:
        """Why the rendered page is not to be indexed. A failed request alone is no reason: it may be a widget's."""
        text = main_text(html, MAX_COMPARED_TEXT)
        before = main_text(last_good or b"", MAX_COMPARED_TEXT)
        if last_good is not None and text == before:
            return None
        if is_blank(text):
            emptied = None if is_blank(before) else "it showed no text in the browser"
            return self.broken or self.denied or self.unfinished or self.outside or emptied
        has_shrunk = len(text) < SHRUNKEN * len(before)
        if (cause := self.against_redirect(is_known=last_good is not None)) and (has_shrunk or len(text) < LITTLE_TEXT):
            return cause
        return self.unfinished if has_shrunk else None
