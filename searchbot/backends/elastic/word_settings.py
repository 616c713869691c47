"""Put profiles' word lists into an index's analyzers, where they serve plain REST and Kibana searches too."""

import copy
from collections.abc import Collection
from typing import Any

from searchbot.search.function_words import UNSPACED_QUESTION, function_words, question_words
from searchbot.search.vocabulary import Characters, Vocabulary

_CHARACTER_FILTER = "word_characters"


def shared_characters(vocabularies: Collection[Vocabulary]) -> Characters:
    """An index splits words in one way. Where its profiles disagree on a character, it joins."""
    joining = {character for vocabulary in vocabularies for character in vocabulary.characters.joining}
    splitting = {character for vocabulary in vocabularies for character in vocabulary.characters.splitting}
    return Characters("".join(sorted(joining)), "".join(sorted(splitting - joining)))


def with_words(settings: dict[str, Any], vocabularies: Collection[Vocabulary]) -> dict[str, Any]:
    from searchbot.search.analysis import STEMMERS, fold, terms_of  # slow to import, and only a new index needs it

    settings = copy.deepcopy(settings)
    analysis = settings.get("analysis") or settings.get("index", {}).get("analysis", {})
    filters = analysis.get("filter", {})
    characters = shared_characters(vocabularies)
    rules = [rule for vocabulary in vocabularies for rule in vocabulary.synonyms]
    if rules and "synonyms" in filters:
        lines = [" => ".join(", ".join(map(_escape, side)) for side in rule) for rule in rules]
        filters["synonyms"]["synonyms"] = [*filters["synonyms"].get("synonyms", []), *lines]
    # Lucene loses a synonym of several words if one of them is a stop word.
    needed = {word for typed, meant in rules for text in (*typed, *meant) for word in terms_of(text, characters)}
    stop_words = {word for vocabulary in vocabularies for word in vocabulary.stop_words if fold(word) not in needed}
    if stop_words and "stop_words" in filters:
        # Greek accents and the dots of ё are gone before the filter sees a word. Latin accents are not.
        unmarked = {plain for plain in map(fold, stop_words) if not plain.isascii()}
        filters["stop_words"]["stopwords"] = sorted(stop_words | unmarked)
    if "blank_if_question" in filters:
        filters["blank_if_question"]["pattern"] = _question_pattern(STEMMERS)
    if replacements := characters.replacements():
        mappings = [f"{_code(character)}=>{_code(text)}" for character, text in replacements.items()]
        analysis.setdefault("char_filter", {})[_CHARACTER_FILTER] = {"type": "mapping", "mappings": mappings}
        for analyzer in analysis.get("analyzer", {}).values():
            if "tokenizer" in analyzer:
                analyzer["char_filter"] = [_CHARACTER_FILTER, *analyzer.get("char_filter", [])]
    return settings


def _question_pattern(languages: Collection[str]) -> str:
    """`questions.is_question` as a Java pattern, for the stored template. A text with syntax is no question there."""

    def one_of(words: set[str]) -> str:
        return f"(?:{'|'.join(sorted(words))})"

    openings = (
        rf"{one_of(question_words([code]))}\s+(?:\S+\s+)*{one_of(function_words([code]))}" for code in languages
    )
    signs = (
        r"(?=\S+\s+\S|.*[\u3041-\ud7a3]{3}).*[?\uff1f\u061f]",
        f".*(?:{UNSPACED_QUESTION.pattern})",
        rf"¿|(?:{'|'.join(openings)})\s",
        rf"(?=(?:\S++\s++){{4}}\S)(?:.*\s)?{one_of(function_words(languages))}\s",
    )
    return rf'(?isu)^(?!(?:.*\s)?-\S|.*["*])\s*+(?:{"|".join(signs)}).*'


def _escape(term: str) -> str:
    return "".join(f"\\{character}" if character in "\\,=#" else character for character in term)


def _code(text: str) -> str:
    units = text.encode("utf-16-be").hex()
    return "".join(f"\\u{units[start : start + 4]}" for start in range(0, len(units), 4))
