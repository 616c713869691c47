"""The parts of a ranking as Tantivy queries."""

import math
import unicodedata
from collections.abc import Sequence

import tantivy
from tantivy import Occur, Query

from searchbot.backends.embedded.schema import HAS_ACCENTS, IDENTIFIER_TAIL, NO_DATE, UNDECLARED, count_matches
from searchbot.backends.embedded.word_forms import WordForms
from searchbot.document import SEARCH_WEIGHTS
from searchbot.errors import QueryError
from searchbot.search.analysis import FOLDED, STEMMERS, prepare, spellings_of
from searchbot.search.query.tree import Period
from searchbot.search.scripts import with_stand_ins
from searchbot.search.searcher import MAX_PREFIX_WORDS
from searchbot.search.vocabulary import Vocabulary
from searchbot.search.word_parts import PART_FIELDS


class TantivyClauses:
    """Builds the clauses of a ranking as Tantivy queries."""

    def __init__(self, schema: tantivy.Schema, searcher: tantivy.Searcher, vocabulary: Vocabulary) -> None:
        self._schema = schema
        self._searcher = searcher
        self._characters = vocabulary.characters
        # An index of an earlier release is searched until it has been rebuilt.
        self._absent = {field for field in (*SEARCH_WEIGHTS, *PART_FIELDS.values()) if not _has_field(searcher, field)}
        self._forms = WordForms(searcher, self._absent)
        marks = [mark for mark, _ in searcher.terms_with_prefix("stemmer", "")]
        self._marks_by_language: dict[str, list[str]] = {}
        for mark in marks:
            language = vocabulary.default_language if mark == UNDECLARED else mark
            self._marks_by_language.setdefault(language, []).append(mark)
        self.languages: Sequence[str] = sorted(self._marks_by_language)

    def all_of(
        self, required: Sequence[Query], optional: Sequence[Query] = (), excluded: Sequence[Query] = ()
    ) -> Query:
        if len(required) == 1 and not (optional or excluded):
            return required[0]
        groups = {"Must": required or [Query.all_query()], "Should": optional, "MustNot": excluded}
        return Query.boolean_query([(getattr(Occur, name), part) for name, parts in groups.items() for part in parts])

    def any_of(self, choices: Sequence[Query]) -> Query:
        return Query.boolean_query([(Occur.Should, choice) for choice in choices]) if choices else Query.empty_query()

    def weighted(self, clause: Query, weight: float) -> Query:
        return Query.boost_query(clause, weight)

    def fixed(self, clause: Query, score: float) -> Query:
        return Query.const_score_query(clause, score)

    def demoted(self, clause: Query, unwanted: Query, weight: float) -> Query:
        if (count := count_matches(self._searcher, unwanted)) in (0, self._searcher.num_docs):
            return self.weighted(clause, weight) if count else clause
        lowered = self.all_of([self.weighted(clause, weight), self.fixed(unwanted, 0)])
        return self.any_of([lowered, self.all_of([clause], (), [unwanted])])

    def sequence(self, field: str, text: str, slop: int = 0) -> Query:
        if field in self._absent:
            return Query.empty_query()
        terms = self._terms(text)
        if len(terms) > 1:
            return Query.phrase_query(self._schema, field, list(terms), slop)
        return self._term(field, terms[0]) if terms else Query.empty_query()

    def forms(self, field: str, word: str) -> Query:
        spelling = unicodedata.normalize("NFC", word)
        if len(spellings_of(word)) != 1 or any(character in word for character in self._characters.joining):
            return Query.empty_query()
        choices = []
        for language in self._marks_by_language:
            if language in STEMMERS and (terms := self._forms.of(spelling, language)):
                fields = (field, "abstract", "keywords") if field == "content" else (field,)
                found = Query.disjunction_max_query([query for name in fields for query in self._as_one(name, terms)])
                is_only_language = len(self._marks_by_language) == 1
                choices.append(found if is_only_language else self.all_of([found, self.in_language(language)]))
        return self.any_of(choices)

    def in_language(self, language: str) -> Query:
        return self.one_of("stemmer", self._marks_by_language[language])

    def spelling(self, word: str) -> Query:
        if tail := IDENTIFIER_TAIL.search(word):
            return self._unsplit("identifiers", tail[0])
        terms = spellings_of(word)
        if len(terms) != 1 or not self._searcher.doc_freq("labels", HAS_ACCENTS):
            return Query.empty_query()
        spelled = self._term("spelled", terms[0])
        plain = self.any_of([self._term(field, terms[0]) for field in ("title", "content")])
        found = self.any_of([spelled, self.all_of([plain], (), [self._term("labels", HAS_ACCENTS)])])
        frequency = max(self._searcher.doc_freq(field, terms[0]) for field in ("spelled", "content"))
        return Query.const_score_query(found, self._rarity(frequency))

    def title_spelling(self, text: str) -> Query:
        terms = [self._term("spelled_title", term) for term in spellings_of(text)]
        return self.all_of(terms) if terms else Query.empty_query()

    def line_start(self, word: str) -> Query:
        return self._unsplit("line_starts", word)

    def prefix(self, field: str, text: str) -> Query:
        if field in self._absent:
            return Query.empty_query()
        terms = self._terms(text)
        if len(terms) == 1:
            return Query.regex_query(self._schema, field, f"{terms[0]}.*")
        if len(self._searcher.terms_with_prefix(field, terms[-1], limit=MAX_PREFIX_WORDS + 1)) > MAX_PREFIX_WORDS:
            raise QueryError(f"{text}* stands for too many words. Type more letters before the *.")
        return Query.regex_phrase_query(self._schema, field, [*terms[:-1], f"{terms[-1]}.*"])

    def similar(self, field: str, term: str, edits: int) -> Query:
        return Query.fuzzy_term_query(self._schema, field, with_stand_ins(term), edits)

    def part(self, field: str, pattern: str) -> Query:
        return Query.empty_query() if field in self._absent else Query.regex_query(self._schema, field, pattern)

    def label(self, label: str) -> Query:
        return self.one_of("labels", [label])

    def label_prefix(self, start: str) -> Query:
        labels = [label for label, _ in self._searcher.terms_with_prefix("labels", start)]
        return self.fixed(Query.term_set_query(self._schema, "labels", labels), 0)

    def period(self, period: Period) -> Query:
        first = int(period.start.timestamp()) if period.start else NO_DATE + 1
        last = int(period.end.timestamp()) - 1 if period.end else -NO_DATE
        found = Query.range_query(self._schema, period.field, tantivy.FieldType.Integer, first, last)
        return Query.const_score_query(found, 0.0)

    def one_of(self, field: str, values: Sequence[str]) -> Query:
        """A filter, which adds nothing to the score."""
        terms = [value.encode(errors="replace").decode() for value in values]
        return Query.const_score_query(
            self.any_of([Query.term_query(self._schema, field, t, "basic") for t in terms]), 0
        )

    def _terms(self, text: str) -> list[str]:
        return FOLDED.analyze(prepare(text, self._characters))

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, "freq")

    def _unsplit(self, field: str, word: str) -> Query:
        term = word.lower().strip("(),.")
        return self.fixed(self.one_of(field, [term]), self._rarity(self._searcher.doc_freq(field, term)))

    def _as_one(self, field: str, terms: Sequence[str]) -> list[Query]:
        """Weighted as if they were one term, or a rare form of a common word would outscore the word."""
        if field in self._absent:
            return []
        frequencies = {term: count for term in terms if (count := self._searcher.doc_freq(field, term))}
        rarity = self._rarity(max(frequencies.values(), default=0))
        return [self.weighted(self._term(field, term), rarity / self._rarity(n)) for term, n in frequencies.items()]

    def _rarity(self, frequency: int) -> float:
        """BM25's inverse document frequency. Deleted documents count in a frequency until they are merged away."""
        return math.log(1 + (max(0, self._searcher.num_docs - frequency) + 0.5) / (frequency + 0.5))


def _has_field(searcher: tantivy.Searcher, field: str) -> bool:
    """Tantivy's schema does not list its fields."""
    try:
        searcher.doc_freq(field, "")
    except ValueError:
        return False
    return True
