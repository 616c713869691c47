import json
from pathlib import Path

from searchbot.backends.contract import Change
from searchbot.search.query.parser import parse_query
from searchbot.search.searcher import Search

MAPPINGS = Path(__file__).parents[2] / "es_mappings"


def document(profile, index, key, **fields):
    return {
        "url": f"https://abc.example/{key}",
        "host": "abc.example",
        "profile": profile,
        "index": index,
        "title": "",
        "headings": [],
        "abstract": "",
        "content": "",
        "categories": {},
        "language": None,
        "content_type": "text/html",
        "size": 1,
        "published": None,
        "modified": "2024-01-01T10:00:00Z",
        "indexed_at": "2025-02-03T04:05:06.789012+00:00",
        "priority": 0,
        **fields,
    }


class Profile:
    """A back end with shorthand for writing and finding documents, known by the last part of their URL."""

    def __init__(self, backend, name, prefix):
        self.backend = backend
        self.name = name
        self.news = f"{prefix}_news"
        self.docs = f"{prefix}_docs"

    def put(self, key, into=None, **fields):
        index = into or self.news
        source = json.dumps(document(self.name, index, key, **fields), ensure_ascii=False)
        return Change(index, self.id(key), source.encode())

    def delete(self, key, out_of=None):
        return Change(out_of or self.news, self.id(key), None)

    def id(self, key):
        return f"{self.name}-{key}"

    def store(self, *changes):
        assert self.backend.write(changes) == {}
        self.backend.refresh()

    def search(self, text="", **options):
        return self.backend.search(Search(parse_query(text), **options))

    def ranked(self, text="", **options):
        hits = self.search(text, **{"limit": 1000, **options}).hits
        return [hit.document["url"].rpartition("/")[2] for hit in hits]

    def found(self, text="", **options):
        return sorted(self.ranked(text, **options))

    def counts(self):
        return {name: holding.documents for name, holding in self.backend.index_stats().items()}
