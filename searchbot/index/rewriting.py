"""Apply a profile's synonyms, stop words and categories to a search."""

from collections.abc import Collection, Iterator, Sequence

from searchbot.index.analysis import terms_of
from searchbot.index.vocabulary import Vocabulary
from searchbot.query.tree import AllOf, AnyOf, Category, Not, Phrase, Query, Synonym, Word


class Rewriter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._characters = vocabulary.characters
        self._stop_words = set(map(self._key, vocabulary.stop_words))
        self._synonyms: dict[tuple[str, ...], list[str]] = {}
        for typed, meant in vocabulary.synonyms:
            for text in typed:
                self._synonyms.setdefault(self._key(text), []).extend(meant)

    def rewrite(self, query: Query, categories: Collection[str]) -> Query:
        match query:
            case Category(name, value) if name.lower() not in map(str.lower, categories):
                return Phrase(f"{name}:{value}")
            case Not(part):
                return Not(self.rewrite(part, categories))
            case AnyOf(parts):
                return AnyOf(tuple(self.rewrite(part, categories) for part in parts))
            case AllOf(parts):
                rewritten = list(self._with_synonyms(parts, categories))
                kept = [part for part in rewritten if not self._is_stop_word(part)]
                # A search for stop words alone means them.
                return AllOf(tuple(rewritten if all(isinstance(part, Not) for part in kept) else kept))
            case Word():
                return self._expand([query]) or query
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
        return isinstance(query, Word) and self._key(query.text) in self._stop_words

    def _key(self, text: str) -> tuple[str, ...]:
        return tuple(terms_of(text, self._characters))


def _leading_words(parts: Sequence[Query]) -> list[Word]:
    words: list[Word] = []
    for part in parts:
        if not isinstance(part, Word) or (words and part.field != words[0].field):
            break
        words.append(part)
    return words
