"""Any body, by the role of its URL."""

from searchbot.extract.by_type import extract_by_type
from searchbot.extract.html_page import extract_html
from searchbot.extract.links import add_header_links
from searchbot.extract.listings import is_xml_listing, read_list, read_sitemap, read_xml_listing
from searchbot.extract.result import MAX_TEXT_LENGTH, Extracted
from searchbot.rules.pages.regions import TextRules
from searchbot.rules.urls.roles import LISTS, Role

MAX_TITLE_LENGTH = 500
MAX_HEADINGS = 1000


def extract(
    body: bytes, content_type: str, url: str, rules: TextRules, role: str = Role.PAGE, header_links: str = ""
) -> Extracted:
    if role in (*LISTS, Role.FOLDER):
        return read_list(body)
    if role == Role.SITEMAP:
        return read_sitemap(body, url)
    if is_xml_listing(body):
        return read_xml_listing(body, url)
    page = (extract_html if role == Role.ROW else extract_by_type)(body, content_type, url, rules)
    if role == Role.ROW:  # its title is a value, and holds no site's name
        page.title = page.full_title or page.title
    if header_links:
        add_header_links(page, header_links, url)
    page.cut = page.cut or len(page.content) > MAX_TEXT_LENGTH
    page.title, page.content = page.title[:MAX_TITLE_LENGTH], page.content[:MAX_TEXT_LENGTH]
    page.headings = [heading[:MAX_TITLE_LENGTH] for heading in page.headings[:MAX_HEADINGS]]
    return page
