"""What matches a search and what ranks first, in terms that each back end turns into its engine's queries."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Generic, Protocol, TypeVar

from searchbot.document import SEARCH_WEIGHTS
from searchbot.search.analysis import language_code, terms_of
from searchbot.search.fields import JOINED_FIELDS, category_label, label
from searchbot.search.names import name_key, stemmed_name_keys, written_apart
from searchbot.search.query import tree
from searchbot.search.query.tree import Query
from searchbot.search.scripts import EAST_ASIAN, UNSPACED
from searchbot.search.vocabulary import Characters
from searchbot.search.word_parts import COMPOUNDING, PART_FIELDS, can_be_part, other_spellings, part_pattern

C = TypeVar("C")

# A word scores the sum of its weighted BM25 scores. These fields decide whether it matches at all.
MATCH_WEIGHTS = {**SEARCH_WEIGHTS, "link_text": 1.0}
HINT_WEIGHTS = {"emphasis": 0.5, "url_words": 0.25}
# For any form of the word in the document's language, the one typed included.
STEM_WEIGHTS = {"title": 0.25, "headings": 0.25, "link_text": 0.5, "content": 0.25}
SPELLING_WEIGHT = 0.25  # for the same accents
IDENTIFIER_WEIGHT = 1.0  # for the same underscores
LINE_START_WEIGHT = 1.0  # definitions, list items and table rows begin with their subject
# For all the words of a search in the order typed.
ORDER_WEIGHTS = {"title": 1.0, "headings": 1.0, "link_text": 2.0, "emphasis": 2.0}
NEARNESS_WEIGHTS = {0: 1.0, 5: 0.5}  # in the content, by how many words they may be out of place
NEARNESS_WINDOW = 1000  # only so many of the best hits get that bonus
SYNONYM_WEIGHT = 0.5
TITLE_BONUS = 20.0  # points, if the title has every word
EXACT_TITLE_BONUS = 5.0  # more points, if it has them in the form and with the accents typed
STEMMED_NAME_BONUS = 60.0  # more points, if the title has no other words. Enough to outweigh links to another page.
NAME_BONUS = 20.0  # more points, if it has them in the form typed too
JOINED_SCORES = {"title": 4.0, "content": 1.0}  # for "Wi-Fi" and "log in", if they were typed as one word
# For a word that stands only inside another, or in another spelling. Less than nearly any word scores as typed.
PART_SCORES = {"title": 0.04, "content": 0.02}
# In a relaxed search most hits lack some words, so one word in a title must not outweigh several in the text.
RELAXED_WEIGHTS = {"title": 0.25, "headings": 0.1, "content": 0.5, "keywords": 1.0}
RELAXED_STEM_WEIGHTS = {"title": 0.25, "headings": 0.1, "content": 0.5}
RELAXED_ORDER_WEIGHTS = {"title": 0.5, "headings": 0.5}
RELAXED_TITLE_BONUS = 4.0  # if the title has every meaningful word
RELAXED_NAME_WEIGHT = 0.1  # of the name bonuses, if it has no others
CHARACTER_WEIGHT = 0.5  # for each character of East Asian text, besides their pairs
# Multiplies the score of a page that is not in the reader's first language, and again if it is in none of theirs.
OTHER_LANGUAGE_WEIGHT = 0.6
RELAXED_OTHER_LANGUAGE_WEIGHT = 0.9  # the words of a question say more about its language
BASE_SCORE = 0.001  # so that a page's static boost orders even the hits of a mere filter


class Clauses(Protocol[C]):
    """The kinds of query clause that ranking needs. Each back end builds them for its engine."""

    languages: Sequence[str]  # of the documents

    def all_of(self, required: Sequence[C], optional: Sequence[C] = (), excluded: Sequence[C] = ()) -> C:
        """With nothing required, every document matches. Optional clauses add to the score."""

    def any_of(self, choices: Sequence[C]) -> C: ...

    def weighted(self, clause: C, weight: float) -> C: ...

    def fixed(self, clause: C, score: float) -> C: ...

    def demoted(self, clause: C, unwanted: C, weight: float) -> C:
        """Matches what `clause` does. The weight applies to the documents that `unwanted` matches too."""

    def sequence(self, field: str, text: str, slop: int = 0) -> C: ...

    def forms(self, field: str, word: str) -> C:
        """The words with the same stem."""

    def spelling(self, word: str) -> C: ...

    def title_spelling(self, text: str) -> C: ...

    def line_start(self, word: str) -> C: ...

    def prefix(self, field: str, text: str) -> C: ...

    def similar(self, field: str, term: str, edits: int) -> C: ...

    def part(self, field: str, pattern: str) -> C:
        """The terms of a field of parts that a regular expression matches."""

    def label(self, label: str) -> C: ...

    def label_prefix(self, start: str) -> C: ...

    def period(self, period: tree.Period) -> C: ...


class Relevance(Generic[C]):
    """`is_lean` saves clauses: other forms of a word are sought only in the content's stems, which hold the title's."""

    def __init__(self, clauses: Clauses[C], characters: Characters, is_lean: bool = False) -> None:
        self._is_lean = is_lean
        self._clauses = clauses
        self._characters = characters
        self._has_compounds = not COMPOUNDING.isdisjoint(clauses.languages)

    def matching(self, query: Query, with_parts: bool = True) -> C:
        """An exclusion leaves parts of words alone: `-port` must not hide every "Transport"."""
        clauses = self._clauses
        match query:
            case tree.AllOf(parts):
                required = [self.matching(part, with_parts) for part in parts if not isinstance(part, tree.Not)]
                excluded = [self.matching(part.part, False) for part in parts if isinstance(part, tree.Not)]
                return clauses.all_of(required, (), excluded)
            case tree.SomeOf(parts):
                terms = clauses.any_of([self.term(part) for part in parts])
                return terms if query.is_required else clauses.all_of([], [terms])
            case tree.AnyOf(parts):
                return clauses.any_of([self.matching(part, with_parts) for part in parts])
            case tree.Not():
                return self.matching(tree.AllOf((query,)))
            case tree.Synonym(part):
                return clauses.weighted(self.matching(part, with_parts), SYNONYM_WEIGHT)
            case tree.Label(name, value):
                return clauses.label(label(name, value))
            case tree.Category(name, value) if value.endswith("*"):
                return clauses.label_prefix(category_label(name, value.rstrip("*")))
            case tree.Category(name, value):
                return clauses.label(category_label(name, value))
            case tree.Period():
                return clauses.period(query)
            case tree.Similar(text, edits):
                return clauses.any_of([clauses.similar(field, text, edits) for field in ("title", "content")])
        return self._text(query, MATCH_WEIGHTS, STEM_WEIGHTS, with_parts)

    def term(self, part: Query) -> C:
        """One meaningful word of a relaxed search, with its synonyms."""
        match part:
            case tree.Word() | tree.Phrase():
                return self._text(part, RELAXED_WEIGHTS, RELAXED_STEM_WEIGHTS, True)
            case tree.AnyOf(parts):
                return self._clauses.any_of([self.term(choice) for choice in parts])
            case tree.AllOf(parts):
                return self._clauses.all_of([self.term(word) for word in parts])
            case tree.Synonym(meant):
                return self._clauses.weighted(self.term(meant), SYNONYM_WEIGHT)
        return self.matching(part)

    def bonuses(self, typed: Query, rewritten: Query) -> list[C]:
        """What raises a document that matches. `typed` still has its stop words."""
        clauses = self._clauses
        texts = _free_texts(typed)
        bonuses = self._name_bonuses(" ".join(texts)) if texts else []
        if terms := tree.relaxed_terms(rewritten):
            meaningful = _free_texts(terms)
            characters = dict.fromkeys("".join(EAST_ASIAN.findall(" ".join(meaningful))))
            return [
                *bonuses,
                *(clauses.weighted(bonus, RELAXED_NAME_WEIGHT) for bonus in self._name_bonuses(" ".join(meaningful))),
                clauses.fixed(self.matching(_in_title(tree.AllOf(terms.parts), True)), RELAXED_TITLE_BONUS),
                *(clauses.weighted(clauses.sequence(f, " ".join(texts)), w) for f, w in RELAXED_ORDER_WEIGHTS.items()),
                *(clauses.weighted(clauses.sequence("content", one), CHARACTER_WEIGHT) for one in characters),
            ]
        for text in dict.fromkeys(texts):
            bonuses += [clauses.weighted(clauses.sequence(f, text), weight) for f, weight in HINT_WEIGHTS.items()]
            if " " not in text:
                exactness = IDENTIFIER_WEIGHT if "_" in text else SPELLING_WEIGHT
                bonuses.append(clauses.weighted(clauses.spelling(text), exactness))
                bonuses.append(clauses.weighted(clauses.line_start(text), LINE_START_WEIGHT))
        if len(texts) > 1:
            bonuses += [clauses.weighted(clauses.sequence(f, " ".join(texts)), w) for f, w in ORDER_WEIGHTS.items()]
        if texts:
            bonuses.append(clauses.fixed(self.matching(_in_title(rewritten, self._is_lean)), TITLE_BONUS))
            bonuses.append(clauses.fixed(clauses.title_spelling(" ".join(texts)), EXACT_TITLE_BONUS))
        return bonuses or [clauses.fixed(clauses.all_of([]), BASE_SCORE)]

    def nearness(self, typed: Query) -> list[C]:
        """The bonuses that read positions in the content, which is slow for common words."""
        clauses, texts = self._clauses, _free_texts(typed)
        weights = NEARNESS_WEIGHTS.items() if len(texts) > 1 else ()
        return [clauses.weighted(clauses.sequence("content", " ".join(texts), slop), w) for slop, w in weights]

    def for_reader(self, clause: C, languages: Sequence[str], is_relaxed: bool = False) -> C:
        """Lowers the score of pages in other languages. Those whose language is unknown keep theirs."""
        clauses = self._clauses
        weight = RELAXED_OTHER_LANGUAGE_WEIGHT if is_relaxed else OTHER_LANGUAGE_WEIGHT
        labels = [label("lang", language_code(tag)) for tag in languages]
        for wanted in (labels[:1], dict.fromkeys(labels)) if labels else ():
            unwanted = clauses.all_of([clauses.label_prefix("lang:")], (), list(map(clauses.label, wanted)))
            clause = clauses.demoted(clause, unwanted, weight)
        return clause

    def _name_bonuses(self, text: str) -> list[C]:
        clauses = self._clauses
        stemmed = [clauses.label(label("name", key)) for key in stemmed_name_keys(text, clauses.languages)]
        as_typed = clauses.label(label("name", name_key(text)))
        return [
            clauses.fixed(as_typed, NAME_BONUS),
            clauses.fixed(clauses.any_of([as_typed, *stemmed]), STEMMED_NAME_BONUS),
        ]

    def _text(
        self, leaf: tree.Text, field_weights: Mapping[str, float], stem_weights: Mapping[str, float], with_parts: bool
    ) -> C:
        clauses = self._clauses
        if not (terms := terms_of(leaf.text, self._characters)):
            return clauses.any_of([])
        is_unspaced = UNSPACED.match(terms[-1])
        find = clauses.prefix if isinstance(leaf, tree.Prefix) and not is_unspaced else clauses.sequence
        weights = {leaf.field: 1.0} if leaf.field else field_weights
        choices = [clauses.weighted(find(field, leaf.text), weight) for field, weight in weights.items()]
        if isinstance(leaf, tree.Word) and len(terms) == 1 and not is_unspaced:
            sought = ["content"] if self._is_lean and not leaf.field else weights
            stemmed = [field for field in sought if field in stem_weights]
            choices += [clauses.weighted(clauses.forms(field, leaf.text), stem_weights[field]) for field in stemmed]
            choices += [self._joined(field, terms[0]) for field in sought if field in JOINED_FIELDS]
            if with_parts and not leaf.field and can_be_part(terms[0]):
                choices += [self._as_part(field, leaf.text, terms[0]) for field in sought if field in PART_FIELDS]
        return clauses.any_of(choices)

    def _as_part(self, field: str, word: str, term: str) -> C:
        clauses = self._clauses
        inside = clauses.part(PART_FIELDS[field], part_pattern(term, self._has_compounds))
        others = [clauses.sequence(field, other) for other in other_spellings(word)]
        return clauses.fixed(clauses.any_of([inside, *others]) if others else inside, PART_SCORES[field])

    def _joined(self, field: str, term: str) -> C:
        clauses = self._clauses
        found = clauses.label(label(f"joined.{field}", term))
        if apart := written_apart(term):
            found = clauses.any_of([found, clauses.sequence(field, apart)])
        return clauses.fixed(found, JOINED_SCORES[field])


def _free_texts(query: Query) -> list[str]:
    return [leaf.text for leaf in tree.wanted_texts(query) if not (leaf.field or isinstance(leaf, tree.Prefix))]


def _in_title(query: Query, same_form: bool) -> Query:
    """The search's words, asked of the title alone. A part without words is left out."""
    match query:
        case tree.Word(text, field) if same_form:
            return tree.Phrase(text, field or "title")
        case tree.Word() | tree.Phrase() | tree.Prefix():
            return replace(query, field=query.field or "title")
        case tree.Synonym(part):
            return _in_title(part, same_form)
        case tree.AllOf(parts) | tree.AnyOf(parts):
            return type(query)(tuple(_in_title(part, same_form) for part in parts if any(tree.wanted_texts(part))))
    return query
