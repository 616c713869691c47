"""What a document is. Each field is declared here, once.

To add a field, declare it in `Document`, fill it in `indexing.documents.build_document` and map it in
es_mappings/default.json. The embedded index, ranking, the API and the exports follow from the declaration.
"""

from typing import Annotated, Any, Literal, NamedTuple, NotRequired, TypedDict, get_args, get_type_hints

TEASER_PRIORITY = -8  # the lowest there is. It divides a score by about four.


class Field(NamedTuple):
    """How a field is indexed, and what the API's description says about it."""

    kind: Literal["keyword", "text", "date", "long", "object", "stored"]  # a mapping type, or stored but not indexed
    description: str
    weight: float = 0.0  # of a text field: what a matching word counts. With 0, searches do not look at the field.


class Document(TypedDict):
    """One page as it is indexed, exported and handed to pipelines and sinks. At run time it is a plain dict."""

    url: Annotated[str, Field("keyword", "The link that a result shows.")]
    host: Annotated[str | None, Field("keyword", "The host of that link.")]
    profile: Annotated[str, Field("keyword", "The profile that crawled the page.")]
    index: Annotated[str, Field("keyword", "The index name that the page was routed to.")]
    title: Annotated[str, Field("text", "The page's title, else its first heading, else its file name.", weight=1.0)]
    headings: Annotated[list[str], Field("text", "The page's headings.", weight=0.5)]
    abstract: Annotated[str, Field("text", "The page's description, or its first words.", weight=0.25)]
    content: Annotated[str, Field("text", "The whole text, one block a line.", weight=1.0)]
    keywords: NotRequired[Annotated[list[str], Field("text", "Words that an override gave the page.", weight=1.0)]]
    categories: Annotated[dict[str, list[str]], Field("object", "The values of each category.")]
    language: Annotated[str | None, Field("keyword", "The declared or detected language, such as en.")]
    translation_group: NotRequired[Annotated[str, Field("keyword", "The same for the translations of a page.")]]
    hreflang: NotRequired[Annotated[str, Field("keyword", "Which of those translations it is, such as en-gb.")]]
    content_type: Annotated[str, Field("keyword", "The media type.")]
    size: Annotated[int, Field("long", "The size of the body in bytes.")]
    published: Annotated[str | None, Field("date", "When the page was published, in ISO 8601.")]
    modified: Annotated[str | None, Field("date", "When the page was last modified, in ISO 8601.")]
    indexed_at: Annotated[str | None, Field("date", "When the document last changed, in ISO 8601.")]
    priority: Annotated[int, Field("long", "From 0 to 255, or -8 for a page of teasers. A higher one ranks earlier.")]
    readers: NotRequired[
        Annotated[list[str], Field("keyword", "The groups that may find it. Only if it is restricted.")]
    ]
    source_url: NotRequired[Annotated[str, Field("stored", "Where the page was read. Only if url was rewritten.")]]


class Section(NamedTuple):
    """A part of a document's content that a link can point at. Sections nest, and are listed by their start.

    It holds offsets and no text, so it cannot show what was removed from the content.
    """

    start: int
    title_end: int  # the title is the text up to here; a page of a PDF has none
    end: int
    anchor: str  # what follows the # in a link, not yet percent-encoded


# A document after the user's pipelines, which may have added, changed or removed any field.
StoredDocument = dict[str, Any]


def _declarations() -> dict[str, tuple[Any, ...]]:
    hints = get_type_hints(Document, include_extras=True)
    return {
        name: get_args(get_args(hint)[0] if name in Document.__optional_keys__ else hint)
        for name, hint in hints.items()
    }


FIELDS: dict[str, Field] = {name: field for name, (_, field) in _declarations().items()}
FIELD_TYPES: dict[str, Any] = get_type_hints(Document)
SEARCH_WEIGHTS = {name: field.weight for name, field in FIELDS.items() if field.weight}
