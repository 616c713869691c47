"""How a site shows that it wants a login."""

import re
from collections.abc import Collection
from urllib.parse import parse_qsl, urlsplit

import turbohtml
from scrapy.http import Response, TextResponse
from turbohtml import Document, Element

from searchbot.fetch.access.credentials import Credentials
from searchbot.fetch.responses import REDIRECTS, header
from searchbot.rules.urls.addresses import path_of, resolve

MAX_LOGIN_PAGE_WORDS = 300

_PASSWORD_INPUT = "input[type=password i]"
_PASSWORD_TYPE = re.compile(rb"""=\s*["']?(?i:password)""")
_LOGIN_WORD = re.compile(
    r"(?<![a-z])(?:(?:log|sign)[-_]?[io]n|sso|saml2?|oauth2?|auth(?:orize|enticate)?(?![a-z]))", re.IGNORECASE
)


def redirect_target(response: Response) -> str | None:
    location = header(response, "Location") if response.status in REDIRECTS else None
    return resolve(location, response.url) if location else None


def form_with(names: Collection[str], document: Document) -> Element | None:
    """The form that asks for one password and for the most of these fields."""

    def shared(form: Element) -> int:
        return len({field.attr("name") for field in form.select("[name]")} & set(names))

    forms = [form for form in document.select("form") if len(form.select(_PASSWORD_INPUT)) == 1 and shared(form)]
    return max(forms, key=shared, default=None)


def title_of(document: Document) -> str:
    title = document.select_one("title")
    return title.text.strip() if title else ""


class Signs:
    """Recognizes a site's login page, and the responses by which it asks for a login."""

    def __init__(self, credentials: Credentials) -> None:
        self._fields = credentials.form_fields.keys()
        self._login_pages = {credentials.form_url.partition("?")[0]} if credentials.form_url else set()
        self._login_title: str | None = None

    def learn_login_page(self, url: str, document: Document) -> None:
        self._login_pages.add(url.partition("?")[0])
        self._login_title = title_of(document)

    def refusal(self, response: Response) -> str | None:
        """How the response refuses access, if it does. Only a second request can tell whether the login expired."""
        if response.status in (401, 403):
            return f"HTTP {response.status}"
        if (target := redirect_target(response)) and self._redirects_to_login(response.url, target):
            return "a redirect to the login page"
        return "the login form" if self._page_with_form(response) else None

    def is_login_address(self, url: str) -> bool:
        return url.partition("?")[0] in self._login_pages or bool(_LOGIN_WORD.search(path_of(url)))

    def is_login_page(self, response: Response) -> bool:
        """As opposed to a page that has a login box beside its own text."""
        document = self._page_with_form(response)
        return document is not None and (self.is_login_address(response.url) or title_of(document) == self._login_title)

    def _redirects_to_login(self, url: str, target: str) -> bool:
        here, there = urlsplit(url), urlsplit(target)
        if (here.netloc, here.path.rstrip("/")) == (there.netloc, there.path.rstrip("/")):
            return bool(_LOGIN_WORD.search(there.query))
        return_url = {url, here.path, f"{here.path}?{here.query}"} & {value for _, value in parse_qsl(there.query)}
        login_host = here.netloc != there.netloc and _LOGIN_WORD.search(there.netloc)
        return bool(self.is_login_address(target) or return_url or login_host)

    def _page_with_form(self, response: Response) -> Document | None:
        if response.status != 200 or not isinstance(response, TextResponse) or not _PASSWORD_TYPE.search(response.body):
            return None
        document = turbohtml.parse(response.text)
        if self._fields:
            form = form_with(self._fields, document)
            # A form that asks for the password alone confirms something, unless that is all the login asks for.
            asked = {field.attr("name") for field in form.select("[name]")} if form else set()
            return document if len(asked & self._fields) >= min(2, len(self._fields)) else None
        # The form is unknown, so it must be what the page is about.
        document.remove("header, nav, aside, footer, script, style")
        is_short = len(document.text.split()) <= MAX_LOGIN_PAGE_WORDS
        return document if is_short and len(document.select(_PASSWORD_INPUT)) == 1 else None
