"""What finds a page by its whole title, and words that it hyphenates or spaces when they are typed as one."""

import re
from collections.abc import Iterable

from searchbot.search.analysis import fold, stem

_NUMBERING = re.compile(r"^\s*(?:\w+\s+)?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*\.\s+|^\s*\d+(?:\.\d+)+\s+")  # "Chapter 5. "
_SUBTITLE = re.compile(r"\s[-\u2013\u2014|·»]+\s|:\s")
_WORD = re.compile(r"[^\W_]+[+#]*")
_AFTER_HYPHEN = re.compile(r"-(?<=[^\W_]-)([^\W_]+(?:-[^\W_]+)*)")
_LAST_WORD = re.compile(r"(?<![^\W_])[^\W_]+$")
_LONGEST_PART = 20
# Not every way to cut a word is tried: "notable" must not find "not able".
_VERB_AND_PARTICLE = re.compile("([a-z]{3,})(in|out|up|down|off|over|back)")


def names_of(title: str, language: str) -> set[str]:
    """What a page is called: its title, also without numbering and subtitle, as written and stemmed."""
    unnumbered = _NUMBERING.sub("", title)
    return {
        key
        for name in {title, unnumbered, _SUBTITLE.split(unnumbered)[0]}
        for key in (name_key(name), *stemmed_name_keys(name, [language]))
    }


def name_key(text: str) -> str:
    return " ".join(_WORD.findall(fold(text)))


def stemmed_name_keys(text: str, languages: Iterable[str]) -> set[str]:
    return {"~" + " ".join(stem(word, language) for word in _WORD.findall(text)) for language in languages}


def joined_words(text: str) -> set[str]:
    """Its hyphenated words without their hyphens, folded: "wifi" for "Wi-Fi"."""
    # Looking for the hyphen first is many times as fast as trying each word.
    spans = {
        (text[max(0, found.start() - _LONGEST_PART) : found.start()], found[1])
        for found in _AFTER_HYPHEN.finditer(text)
    }
    words = {first[0] + rest.replace("-", "") for before, rest in spans if (first := _LAST_WORD.search(before))}
    return {fold(word) for word in words if len(word) <= _LONGEST_PART and word[0].isalpha()}


def written_apart(term: str) -> str | None:
    """The two words that an English compound may be: "log in" for "login"."""
    return " ".join(found.groups()) if (found := _VERB_AND_PARTICLE.fullmatch(term)) else None
