"""Where extraction starts: chooses the reader for a body, by the role of its URL and by its file type."""

from searchbot.extract.formats import readers
from searchbot.extract.formats.detection import detect
from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.html_page import extract_html
from searchbot.extract.language import language_of
from searchbot.extract.links import add_header_links
from searchbot.extract.listings import is_xml_listing, read_list, read_sitemap, read_xml_listing
from searchbot.extract.result import MAX_TEXT_LENGTH, Extracted
from searchbot.extract.title import download_title
from searchbot.rules.pages.file_types import FILE_TYPES
from searchbot.rules.pages.regions import TextRules
from searchbot.rules.urls.roles import LISTS, Role

MAX_TITLE_LENGTH = 500
MAX_HEADINGS = 1000
MAX_SECTIONS = 5000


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
    if role == Role.ROW and "title" not in page.filled_by:  # its title is a value, and holds no site's name
        page.title = page.full_title or page.title
    if header_links:
        add_header_links(page, header_links, url)
        page.title = page.title or (download_title(header_links, url) if page.content else "")
    page.cut = page.cut or len(page.content) > MAX_TEXT_LENGTH
    page.title, page.content = page.title[:MAX_TITLE_LENGTH], page.content[:MAX_TEXT_LENGTH]
    page.declared_language = page.language
    if "language" not in page.filled_by:
        page.language = language_of(page.content, page.language)
    page.headings = [heading[:MAX_TITLE_LENGTH] for heading in page.headings[:MAX_HEADINGS]]
    page.sections = [section for section in page.sections[:MAX_SECTIONS] if section.title_end < MAX_TEXT_LENGTH]
    return page


def extract_by_type(body: bytes, content_type: str, url: str, rules: TextRules) -> Extracted:
    with readers.damage_as_unreadable():
        file_type = detect(body, content_type, url)
        if file_type != "html":
            return _extract_file(File(body, file_type, content_type, rules.files), url)
    return extract_html(body, content_type, url, rules)


def _extract_file(file: File, url: str) -> Extracted:
    media_type = FILE_TYPES[file.type].media_type if file.type in FILE_TYPES else file.type
    if refusal := file.rules.refusal_by_content(url, media_type):
        return Extracted(media_type=media_type, not_indexable=f"file type: {refusal}")
    draft = Draft()
    readers.read(file, draft)
    return draft.finish(file.type, url)
