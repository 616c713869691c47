"""Split text into terms and stem them, as the analyzers in es_mappings/default.json do."""

import re
import unicodedata
from functools import cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from searchbot.search.vocabulary import Characters

STEMMERS = {
    "da": "danish",
    "de": "german",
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
    "tr": "turkish",
}
_ASCII = bytes(range(128))
_SHORT_STEM = 3
LONGEST_TERM_BYTES = 4000  # no search is longer


def _lowercase_words() -> TextAnalyzerBuilder:
    short = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(LONGEST_TERM_BYTES + 1))
    return short.filter(Filter.lowercase())


SPELLED = _lowercase_words().build()
UNSPLIT = TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.lowercase()).build()
FOLDED = _lowercase_words().filter(Filter.ascii_fold()).build()

# Hangul, kana and ideographs: scripts in which a word need not have spaces around it.
_UNSPACED = "\u1100-\u11ff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3131-\u318e\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff"
UNSPACED = re.compile(f"[{_UNSPACED}\uff66-\uff9f\U00020000-\U0003ffff]+")
_PLAIN_FORMS = {
    **{chr(combining_accent): "" for combining_accent in range(0x300, 0x370)},
    **{letter: unicodedata.normalize("NFD", letter)[0] for letter in "İΆΈΉΊΌΎΏΪΫάέήίόύώϊϋΐΰёЁ"},
    "ς": "σ",
}
_MARKED = re.compile(f"[{''.join(_PLAIN_FORMS)}]")
ACCENTED = re.compile(f"[{''.join(_PLAIN_FORMS)}À-ÖØ-öø-\u02af\u1e00-\u1eff\ufb00-\ufb06\uff10-\uff5a]")
_BEYOND_LATIN = re.compile("[İ\u0300-\u1dff\u3005-\U0003ffff]")


def prepare(text: str, characters: Characters) -> str:
    """Does what Tantivy's filters cannot. All text passes through this before `FOLDED`."""
    if characters.joining or characters.splitting:
        for character, replacement in characters.replacements().items():
            text = text.replace(character, replacement)
    if not _BEYOND_LATIN.search(beyond_ascii(text)):
        return text
    # Each character of an unspaced script is a term, so any word in it is found as a phrase.
    text = UNSPACED.sub(lambda run: f" {' '.join(unicodedata.normalize('NFKC', run[0]))} ", text)
    return _MARKED.sub(lambda marked: _PLAIN_FORMS[marked[0]], text)


def beyond_ascii(text: str) -> str:
    """Its other characters. Looking only at these is ten times as fast in text with a few curly quotes."""
    return "" if text.isascii() else text.encode(errors="replace").translate(None, _ASCII).decode()


def terms_of(text: str, characters: Characters) -> list[str]:
    return FOLDED.analyze(prepare(text, characters))


def spellings_of(text: str) -> list[str]:
    """Its words in lower case, with their accents."""
    return SPELLED.analyze(unicodedata.normalize("NFC", text))


def fold(text: str) -> str:
    """In lower case and without accents or ligatures, but not split."""
    if ACCENTED.search(beyond_ascii(text)):
        text = ACCENTED.sub(lambda letter: fold_letter(letter[0]), text)
    return text.lower()


@cache
def fold_letter(letter: str) -> str:
    return _PLAIN_FORMS[letter] if letter in _PLAIN_FORMS else "".join(FOLDED.analyze(letter)) or letter


def stem(word: str, language: str) -> str:
    """Accents are removed last, because stemmers need them."""
    return "".join(_stemmer(language).analyze(word)) if language in STEMMERS else fold(word)


@cache
def _stemmer(language: str) -> TextAnalyzer:
    return _lowercase_words().filter(Filter.stemmer(STEMMERS[language])).filter(Filter.ascii_fold()).build()


def root_of(word: str, language: str) -> str:
    """What a word's forms begin with, folded. A stem's last letter may be the stemmer's own, as in "citi"."""
    its_stem = stem(word, language)
    is_whole = len(its_stem) <= _SHORT_STEM and not its_stem.endswith(("i", "y"))
    return its_stem if is_whole or len(its_stem) < _SHORT_STEM else its_stem[:-1]


def language_code(declared: str) -> str:
    code = re.split("[-_]", declared.lower())[0]
    return "no" if code in ("nb", "nn") else code
