"""Split text into terms and stem them, as the analyzers in es_mappings/default.json do."""

import re
import unicodedata
from functools import cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from searchbot.search.scripts import (
    PLAIN_FORMS,
    UNSPACED,
    beyond_ascii,
    characters_of,
    plain,
    visible,
    with_stand_ins,
    without_stand_ins,
)
from searchbot.search.vocabulary import Characters

STEMMERS = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
    "ta": "tamil",
    "tr": "turkish",
}
_SHORT_STEM = 3
# What the Arabic stemmer takes from the start of a word: the article, and conjunctions and prepositions of one letter.
_ARABIC_STARTS = ("", "ال", "لل", "بال", "كال", "و", "ف", "ب")
_FINAL_HEH = re.compile("\u0647$")  # the stemmer knows the feminine ending only with the dots that `plain` removes
LONGEST_TERM_BYTES = 4000  # no search is longer


def _lowercase_words() -> TextAnalyzerBuilder:
    short = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(LONGEST_TERM_BYTES + 1))
    return short.filter(Filter.lowercase())


SPELLED = _lowercase_words().build()
UNSPLIT = TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.lowercase()).build()
FOLDED = _lowercase_words().filter(Filter.ascii_fold()).build()

ACCENTED = re.compile(f"[{''.join(PLAIN_FORMS)}À-ÖØ-öø-\u02af\u1e00-\u1eff\ufb00-\ufb06\uff10-\uff5a]")
_NEEDS_PREPARING = re.compile("[\u00adİ\u0300-\u1dff\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3005-\U0003ffff]")


def prepare(text: str, characters: Characters) -> str:
    """Does what Tantivy's filters cannot. All text passes through this before `FOLDED`."""
    if characters.joining or characters.splitting:
        for character, replacement in characters.replacements().items():
            text = text.replace(character, replacement)
    if not _NEEDS_PREPARING.search(beyond_ascii(text)):
        return text
    # Each character of an unspaced script is a term, so any word in it is found as a phrase.
    return with_stand_ins(UNSPACED.sub(lambda run: f" {' '.join(characters_of(run[0]))} ", plain(text)))


def prepare_spelled(text: str) -> str:
    """All text passes through this before `SPELLED`."""
    return with_stand_ins(unicodedata.normalize("NFC", visible(text)))


def terms_of(text: str, characters: Characters) -> list[str]:
    return list(map(without_stand_ins, FOLDED.analyze(prepare(text, characters))))


def spellings_of(text: str) -> list[str]:
    """Its words in lower case, with their accents, as the embedded index holds them."""
    return SPELLED.analyze(prepare_spelled(text))


def fold(text: str) -> str:
    """In lower case and without accents or ligatures, but not split."""
    if ACCENTED.search(beyond_ascii(text)):
        text = ACCENTED.sub(lambda letter: fold_letter(letter[0]), text)
    return text.lower()


@cache
def fold_letter(letter: str) -> str:
    return PLAIN_FORMS[letter] if letter in PLAIN_FORMS else "".join(FOLDED.analyze(letter)) or letter


def stem(word: str, language: str) -> str:
    """Accents are removed last, because stemmers need them."""
    if language not in STEMMERS:
        return fold(word)
    word = _FINAL_HEH.sub("\u0629", plain(word)) if language == "ar" else visible(word)
    return "".join(_stemmer(language).analyze(word))


@cache
def _stemmer(language: str) -> TextAnalyzer:
    # The simple tokenizer would cut a Tamil word at its marks.
    words = TextAnalyzerBuilder(Tokenizer.whitespace()) if language == "ta" else _lowercase_words()
    return words.filter(Filter.stemmer(STEMMERS[language])).filter(Filter.ascii_fold()).build()


def root_of(word: str, language: str) -> str:
    """What a word's forms begin with, folded. A stem's last letter may be the stemmer's own, as in "citi"."""
    its_stem = stem(word, language)
    if language == "ta" and len(its_stem) > _SHORT_STEM + 1:  # a letter and its mark
        return its_stem[:-2]
    is_whole = len(its_stem) <= _SHORT_STEM and not its_stem.endswith(("i", "y"))
    return its_stem if is_whole or len(its_stem) < _SHORT_STEM else its_stem[:-1]


def starts_of(root: str, language: str) -> list[str]:
    """The root with each thing that may stand before it in a form of the word."""
    return [start + root for start in _ARABIC_STARTS] if language == "ar" else [root]


def language_code(declared: str) -> str:
    code = re.split("[-_]", declared.lower())[0]
    return "no" if code in ("nb", "nn") else code
