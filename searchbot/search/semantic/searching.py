"""Give a profile's questions their meaning, and find pages by meaning alone."""

import re
import threading
import time
from dataclasses import replace
from typing import TYPE_CHECKING

from searchbot.document import StoredDocument
from searchbot.errors import ModelError
from searchbot.search.passages import RESCORED_HITS
from searchbot.search.query.tree import MATCH_ALL, Label
from searchbot.search.questions import ranks_question
from searchbot.search.request import SearchRequest
from searchbot.search.scripts import UNSPACED
from searchbot.search.searcher import Results, Search, Searcher, page_of
from searchbot.search.semantic.choice import ENGLISH, MULTILINGUAL, Loaded, ModelName, load_model, tag_of
from searchbot.search.vector_header import ANY_VECTORS, VECTOR_LABEL, vector_labels
from searchbot.terminal import tell

if TYPE_CHECKING:
    from searchbot.search.semantic.vectors import Meaning

NEAREST_PAGES = 10
_MARGIN = 0.15  # a page that is so much less similar than the best one is not found
_WORDS_BONUS = 1.0  # above any similarity: a word that so few pages have says more than the model does
_LETTERS_PER_PIECE = 2.5  # random letters have fewer
_RECHECK_SECONDS, _RELOAD_SECONDS, _WAIT_SECONDS = 2.0, 60.0, 5.0


class SemanticSearch:
    """Searches with the model that made the index's vectors. If it cannot, it says why and searches by words."""

    def __init__(self, profile: str, name: ModelName | None) -> None:
        """Without a name, it takes whichever default model the crawl chose."""
        self._profile = profile
        self._name = name
        self._lock = threading.Lock()
        self._loaded: Loaded | None = None
        self._usable: Loaded | None = None
        self._next_check = 0.0
        self._complaint = ""

    def search(self, backend: Searcher, search: Search) -> Results:
        is_wanted = search.by_meaning or ranks_question(search)
        if not (is_wanted and (loaded := self.model_for(backend))):
            return backend.search(search)
        from searchbot.search.semantic.vectors import Meaning  # a search for keywords does not wait for NumPy

        meaning = Meaning(loaded.model, loaded.header, search.text)
        search = replace(search, meaning=meaning)
        if search.by_meaning and _has_real_words(loaded, search.text) and (pages := _nearest(backend, search, meaning)):
            return _among(backend, search, pages)
        return backend.search(search)

    def model_for(self, backend: Searcher) -> Loaded | None:
        """While one search downloads a model, the others go on without it."""
        if time.monotonic() >= self._next_check and self._lock.acquire(timeout=_WAIT_SECONDS):
            try:
                if time.monotonic() >= self._next_check:
                    self._usable, self._next_check = self._match(backend), time.monotonic() + _RECHECK_SECONDS
            except ModelError as error:
                self._usable, self._next_check = None, time.monotonic() + _RELOAD_SECONDS
                if self._complaint != str(error):
                    self._complaint = str(error)
                    tell(f"{self._profile} is searched by words only. {error}")
            finally:
                self._lock.release()
        return self._usable

    def _match(self, backend: Searcher) -> Loaded | None:
        def has(label: str) -> bool:
            return bool(backend.search(SearchRequest(groups=None).lookup(Label(VECTOR_LABEL, label), limit=0)).total)

        if self._loaded and has(vector_labels(self._loaded.header)[-1]):
            return self._loaded
        if not has(ANY_VECTORS):
            return None
        self._loaded = load_model(self._name or (MULTILINGUAL if has(tag_of(MULTILINGUAL)) else ENGLISH))
        if not has(vector_labels(self._loaded.header)[-1]):
            raise ModelError(
                f"Its vectors were made by another model than this machine's {self._loaded.name}. "
                f"Give crawl and search the same model, and run: searchbot apply {self._profile}"
            )
        return self._loaded


def _has_real_words(loaded: Loaded, text: str) -> bool:
    """A model finds random letters similar to any page with codes and abbreviations."""
    words = re.findall(r"[^\W_]+", text)
    letters = sum(map(len, words))
    is_dense = UNSPACED.search(text) and not loaded.model.is_english_only
    return any(map(str.isalpha, text)) and bool(
        is_dense or letters >= _LETTERS_PER_PIECE * loaded.model.pieces_of(" ".join(words))
    )


def _nearest(backend: Searcher, search: Search, meaning: "Meaning") -> dict[str, float]:
    """Scores by link, after the few pages that the words find. Empty if meaning adds none.

    A selection only narrows them later."""
    bare = replace(search, facets={}, skipped_urls=(), lists_urls=False, is_bare=True, keep=_link, sort="relevance")
    bare = replace(bare, offset=0, limit=RESCORED_HITS, languages=(), merges_translations=False)
    by_words = {hit.document["url"]: _WORDS_BONUS + hit.score for hit in backend.search(bare).hits}
    similar = replace(bare, query=MATCH_ALL, exact=True, relaxed=False, limit=NEAREST_PAGES, similar_to=meaning)
    hits = backend.search(replace(similar, meaning=None)).hits
    pages = {hit.document["url"]: hit.score for hit in hits if hit.score >= hits[0].score - _MARGIN}
    return pages | by_words if pages.keys() - by_words else {}


def _among(backend: Searcher, search: Search, pages: dict[str, float]) -> Results:
    """The engine counts and filters these pages as it does any others."""

    def keep(document: StoredDocument) -> StoredDocument:
        return _link(document) | {"kept": search.keep(document) if search.keep else {}}

    chosen = replace(search, query=MATCH_ALL, exact=True, relaxed=False, pages=list(pages))
    if search.sort == "date" or not (page := page_of(search)):
        return replace(backend.search(chosen), relaxed=True, by_meaning=True)
    results = backend.search(replace(chosen, offset=0, limit=2 * len(pages), keep=keep))
    with_words = backend.search(replace(search, offset=0, limit=RESCORED_HITS, keep=keep)).hits
    highlighted = {hit.document["url"]: hit for hit in with_words}
    ranked = [highlighted.get(hit.document["url"], hit) for hit in results.hits]
    ranked.sort(key=lambda hit: (-pages[hit.document["url"]], hit.document["url"]))
    hits = [replace(hit, document=hit.document["kept"], score=pages[hit.document["url"]]) for hit in ranked]
    return replace(results, hits=hits[page.start : page.stop], relaxed=True, by_meaning=True)


def _link(document: StoredDocument) -> StoredDocument:
    return {"url": document["url"]}
