"""Apply a profile's synonyms, stop words and categories to a search."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from searchbot.search.analysis import spellings_of, terms_of
from searchbot.search.query.parser import SHORTEST_PREFIX
from searchbot.search.query.tree import AllOf, AnyOf, Category, Not, Phrase, Prefix, Query, Synonym, Word, wanted_texts
from searchbot.search.questions import is_question, relax
from searchbot.search.searcher import Search
from searchbot.search.vocabulary import Vocabulary

_CLITIC = re.compile(r"^(?:[cdjlmnst]|qu|un|d?all|[dn]ell|sull)['\u2019](?=\w\w)|(?<=\w)['\u2019]s\W*$", re.IGNORECASE)
_HYPHENATED = re.compile(r"[^\W\d_]+(?:-[^\W_]+)+")
_MAX_JOINING_WORDS = 4
_AND, _OR = Word("and"), Word("or")


class Rewriter:
    """Applies a profile's synonyms and stop words to a query."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._characters = vocabulary.characters
        self._stop_words = set(map(self._exact_key, vocabulary.stop_words))
        self._synonyms: dict[tuple[str, ...], list[str]] = {}
        for typed, meant in vocabulary.synonyms:
            for text in typed:
                self._synonyms.setdefault(self._key(text), []).extend(meant)

    def query_for(self, search: Search, categories: Collection[str], languages: Collection[str]) -> Query:
        """What an index with these categories and languages is asked."""
        query = self.rewrite(search.query, categories)
        if search.exact:
            return query
        if search.relaxed or is_question(search.text, languages):
            query = relax(query, languages)
        return _with_joined_words(query)

    def rewrite(self, query: Query, categories: Collection[str]) -> Query:
        match query:
            case Category(name, value) if not _is_among(name, categories):
                return Phrase(f"{name}:{value}")
            case Not(part):
                return Not(self.rewrite(part, categories))
            case AnyOf(parts):
                return AnyOf(tuple(self.rewrite(part, categories) for part in parts))
            case AllOf(parts):
                rewritten = list(self._with_synonyms(_with_spaced_categories(parts, categories), categories))
                joined = _with_conjunctions([p for p in rewritten if p == _OR or not self._is_stop_word(p)])
                kept = AllOf(tuple(part for part in joined if not self._is_stop_word(part)))
                # A search with no other words means its stop words.
                means_them = not any(wanted_texts(kept)) and any(map(self._is_stop_word, rewritten))
                return AllOf(tuple(rewritten)) if means_them else kept
            case Word(text, field) if (bare := _CLITIC.sub("", text)) != text:
                plain = Word(bare, field)
                return self._expand([query]) or AnyOf((query, Synonym(self._expand([plain]) or plain)))
            case Word():
                return self._expand([query]) or query
            case Prefix(text, field) if len("".join(self._key(text))) < SHORTEST_PREFIX:
                return Word(text, field)  # `c++*` would be `c*`, unless + joins
        return query

    def _with_synonyms(self, parts: Sequence[Query], categories: Collection[str]) -> Iterator[Query]:
        """The longest run of words that has synonyms wins, from the left."""
        start = 0
        while start < len(parts):
            run = _leading_words(parts[start:]) if self._synonyms else []
            while run and not (expanded := self._expand(run)):
                run.pop()
            yield expanded if run and expanded else self.rewrite(parts[start], categories)
            start += len(run) or 1

    def _expand(self, words: Sequence[Word]) -> Query | None:
        typed = self._key(" ".join(word.text for word in words))
        if not typed or typed not in self._synonyms:
            return None
        as_typed = AllOf(tuple(word for word in words if not self._is_stop_word(word)) or tuple(words))
        meant = {self._key(text): text for text in self._synonyms[typed]}
        return AnyOf(
            tuple(
                as_typed if key == typed else Synonym((Phrase if " " in text else Word)(text, words[0].field))
                for key, text in meant.items()
            )
        )

    def _is_stop_word(self, query: Query) -> bool:
        return isinstance(query, Word) and self._exact_key(query.text) in self._stop_words

    def _exact_key(self, text: str) -> tuple[str, ...]:
        """Tells `thé` from `the`, and `c++` from `c` if + joins."""
        return (*self._key(text), *spellings_of(text))

    def _key(self, text: str) -> tuple[str, ...]:
        return tuple(terms_of(text, self._characters))


def _with_joined_words(query: Query) -> Query:
    """In a short search, two neighbours may be one word in the page: `log in` finds "login"."""
    if not (isinstance(query, AllOf) and len(query.parts) <= _MAX_JOINING_WORDS):
        return query
    choices = [[part] for part in query.parts]
    for position, (first, second) in enumerate(pairwise(query.parts)):
        if isinstance(first, Word) and isinstance(second, Word) and first.field == second.field:
            joined = first.text + second.text
            for choice in choices[position : position + 2] if joined.isalnum() and joined[0].isalpha() else ():
                choice.append(Synonym(Phrase(joined, first.field)))
    for choice in choices:
        if isinstance(word := choice[0], Word) and _HYPHENATED.fullmatch(word.text):
            choice.append(Synonym(Phrase(word.text.replace("-", ""), word.field)))
    return AllOf(tuple(AnyOf(tuple(choice)) if len(choice) > 1 else choice[0] for choice in choices))


def _is_among(name: str, categories: Collection[str]) -> bool:
    return name.lower() in map(str.lower, categories)


def _with_spaced_categories(parts: Sequence[Query], categories: Collection[str]) -> list[Query]:
    """Reads `Author: Smith` as `Author:Smith`. The parser cannot, as it does not know the names."""
    read: list[Query] = []
    for part in parts:
        last = read[-1] if read else None
        label = last.part if isinstance(last, Not) else last
        name = label.text[:-1] if isinstance(label, Word) and label.text.endswith(":") else ""
        if name and _is_among(name, categories) and isinstance(part, Word | Phrase | Prefix):
            category = Category(name, part.text + "*" * isinstance(part, Prefix))
            read[-1] = Not(category) if isinstance(last, Not) else category
        else:
            read.append(part)
    return read


def _with_conjunctions(parts: Sequence[Query]) -> list[Query]:
    """Between terms, `and` need not be in a page, and `or` offers a choice of its two neighbours."""
    choices: list[list[Query]] = []
    is_choice = False
    for position, part in enumerate(parts):
        if part in (_AND, _OR) and 0 < position < len(parts) - 1:
            is_choice = part == _OR
        elif is_choice:
            choices[-1].append(part)
            is_choice = False
        else:
            choices.append([part])
    return [AnyOf(tuple(choice)) if len(choice) > 1 else choice[0] for choice in choices]


def _leading_words(parts: Sequence[Query]) -> list[Word]:
    words: list[Word] = []
    for part in parts:
        if not isinstance(part, Word) or (words and part.field != words[0].field):
            break
        words.append(part)
    return words
