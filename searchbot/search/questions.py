"""Tell a question from keywords, and relax it: a page then needs only some of its meaningful words."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from searchbot.search.analysis import STEMMERS
from searchbot.search.function_words import UNSPACED_FUNCTION, UNSPACED_QUESTION, function_words, question_words
from searchbot.search.query.tokens import tokenize
from searchbot.search.query.tree import AllOf, AnyOf, Phrase, Query, SomeOf, Synonym, Word, leaves
from searchbot.search.scripts import EAST_ASIAN, UNSPACED, WORD_CHARACTER, characters_of
from searchbot.search.searcher import Results, Search, page_of

MAX_TERMS = 48  # engines limit the number of clauses
_SENTENCE_WORDS = 5
_QUESTION_MARK = re.compile(r"^\s*¿|[?\uff1f\u061f][\s!]*$|\w[?\uff1f\u061f]\s")
_PROSE_QUOTES = re.compile("[“”„]")
_REQUIRING = re.compile(r"(?<!\S)(?:AND|OR)(?!\S)|(?<!\S)\+\w")
_OUTER_PUNCTUATION = re.compile(rf"^[^\w#]+|(?:(?!{WORD_CHARACTER})[^_+#])+$")
_HYPHENATED = re.compile(r"[^\W\d_]{2,}(?:[-/][^\W\d_]{2,})+")
_HIRAGANA = re.compile("[\u3041-\u309f]+")


def is_question(text: str, languages: Collection[str]) -> bool:
    """It has a question mark, opens as a question does, or is a sentence. `languages` are those of the pages."""
    words = [token.text for token in tokenize(text) if token.kind in ("word", "phrase") and not token.name]
    if _REQUIRING.search(text) or not _are_several(words):
        return False
    if _QUESTION_MARK.search(text) or UNSPACED_QUESTION.search(text):
        return True
    known = function_words(languages)
    shaping = sum(_key(word) in known for word in words)
    # One such word is not enough: "where clause" is no question.
    return (shaping > 1 and _key(words[0]) in question_words(languages)) or (
        shaping > 0 and len(words) >= _SENTENCE_WORDS
    )


def ranks_question(search: Search) -> bool:
    """Whether it asks for hits by relevance, and is relaxed or a question in any language."""
    ranks = bool(page_of(search)) and search.sort != "date" and not search.exact
    return ranks and (search.relaxed or is_question(search.text, list(STEMMERS)))


def is_plain(text: str) -> bool:
    """It has several words, and no phrase, operator or filter."""
    return has_only_words(text) and _are_several([token.text for token in tokenize(text)])


def has_only_words(text: str) -> bool:
    if _REQUIRING.search(text) or not (tokens := tokenize(text)):
        return False
    return not any(t.kind in ("phrase", "NOT") or t.name or t.is_negated or t.text.endswith("*") for t in tokens)


def without_prose_quotes(text: str) -> str:
    """In a written-out question, typographic quotation marks may be punctuation and not a demand for a phrase."""
    words = _PROSE_QUOTES.sub(" ", text)
    return words if _QUESTION_MARK.search(_PROSE_QUOTES.sub("", text)) and is_plain(words) else text


def relax(query: Query, languages: Collection[str]) -> Query:
    """Makes the free words of a rewritten query optional. Its phrases, prefixes, filters and exclusions still bind."""
    parts = list(_conjuncts(query))
    free = [piece for part in parts if _is_free(part) for piece in _pieces(part)]
    strict = [part for part in parts if not _is_free(part)]
    words = [part.text for part in free if isinstance(part, Word)]
    # One language's words only: "die" shapes a German question, and means something in an English one.
    lists = [function_words([language]) for language in sorted(languages)]
    known = max(lists, key=lambda listed: sum(_key(word) in listed for word in words), default=set())

    def is_shaping(word: str) -> bool:
        return _key(word) in known or bool(UNSPACED_FUNCTION.fullmatch(word))

    left_out = tuple(dict.fromkeys(filter(is_shaping, words)))
    meaningful = [part for part in free if not (isinstance(part, Word) and part.text in left_out)]
    if not (terms := tuple(dict.fromkeys(term for part in meaningful for term in _terms(part)))[:MAX_TERMS]):
        # With a phrase or a filter left, the question is about that. Otherwise it means its function words.
        return AllOf(tuple(strict)) if any(isinstance(part, Phrase) for part in strict) else query
    return AllOf((SomeOf(terms, left_out, not any(isinstance(part, Phrase) for part in strict)), *strict))


def as_relaxed(results: Results, terms: SomeOf, counts: Sequence[int]) -> Results:
    """`counts` are the matches that have each term. A word that none has was left out too."""
    missing = [
        part.text
        for part, count in zip(terms.parts, counts, strict=False)
        if not count and isinstance(part, Word) and not UNSPACED.match(part.text)
    ]
    left_out, by_term = (*terms.left_out, *missing), dict(zip(terms.parts, counts, strict=False))
    return replace(results, relaxed=True, left_out=left_out, missing=tuple(missing), term_counts=by_term)


def _are_several(words: list[str]) -> bool:
    return sum(any(map(str.isalnum, word)) for word in words) > 1 or any(
        len(run) > 2 for word in words for run in UNSPACED.findall(word)
    )


def _key(word: str) -> str:
    """A word in capitals keeps them, so that IT and WHO are no function words."""
    word = unicodedata.normalize("NFC", _OUTER_PUNCTUATION.sub("", word)).replace("\u2019", "'")
    return word if word.isupper() and len(word) > 1 else word.lower()


def _conjuncts(query: Query) -> Iterator[Query]:
    if isinstance(query, AllOf):
        for part in query.parts:
            yield from _conjuncts(part)
    else:
        yield query


def _is_free(part: Query) -> bool:
    """A word, or a word with its synonyms."""
    if isinstance(part, AnyOf):
        return all(getattr(leaf, "field", "") is None for leaf in leaves(part))
    return isinstance(part, Word) and part.field is None


def _pieces(part: Query) -> Iterator[Query]:
    """Words without the punctuation around them. Unspaced text is cut at its function words."""
    match part:
        case AnyOf((Word(text), Synonym(bare))) if "'" in _key(text):  # how the rewriter reads "what's" and "l'index"
            yield from _pieces(bare)
        case Word(text):
            for run in re.split(f"({UNSPACED.pattern})", text):
                pieces = re.split(f"({UNSPACED_FUNCTION.pattern})", run)
                yield from (Word(_OUTER_PUNCTUATION.sub("", p)) for p in pieces if any(map(str.isalnum, p)))
        case _:
            yield part


def _terms(part: Query) -> list[Query]:
    """Where the words of unspaced text begin is unknown, so each pair of its characters counts as one.

    In an alphabet such as Thai, it takes three.
    """
    if not isinstance(part, Word):
        return [part]
    if UNSPACED.match(part.text):
        characters, size = characters_of(part.text), 2 if EAST_ASIAN.match(part.text) else 3
        pairs = ["".join(characters[start : start + size]) for start in range(max(1, len(characters) - size + 1))]
        return [Word(pair) for pair in [pair for pair in pairs if not _HIRAGANA.fullmatch(pair)] or pairs]
    return [part, *map(Word, re.split("[-/]", part.text))] if _HYPHENATED.fullmatch(part.text) else [part]
