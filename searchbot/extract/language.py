"""A document's language: the one that it declares, unless its text is plainly in another."""

import re

from turbohtml.detect import detect_language

# The detector's codes are those of ISO 639-3. Pages declare the two-letter ones. Latin is left out: it is filler text.
_PAIRS = """afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh cym:cy dan:da deu:de ell:el
    eng:en epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy ind:id ita:it jav:jv jpn:ja kan:kn
    kat:ka khm:km kor:ko lav:lv lit:lt mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl nob:nb ori:or pan:pa pes:fa
    pol:pl por:pt ron:ro rus:ru sin:si slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th tuk:tk
    tur:tr ukr:uk urd:ur uzb:uz vie:vi yid:yi zul:zu"""
_CODES = {pair[:3]: pair[4:] for pair in _PAIRS.split()}
_KNOWN = frozenset((*_CODES.values(), "no"))
# The detector takes one of each group for another too often to overrule a page.
_ALIKE = [set(group.split()) for group in ("no nb da", "hr sr sl", "cs sk", "id jv", "nl af", "zh ja", "hi mr ne")]

_MAX_LINES = 120  # that are looked at, spread over the whole text
_SAMPLE_LENGTH, _PIECE_LENGTH = 400, 50
# In bytes, as an ideograph says as much as three letters.
_SENTENCE = 50
_LEAST_TO_DETECT = 30
_LEAST_TO_OVERRULE = 200
_SHARE_TO_OVERRULE = 0.6
_SURE = 0.9  # the detector's confidence
_ENGLISH = re.compile(" (?:the|and|with|that|this|you|which|from|are|be|it|can|not) ")
_WORDS = re.compile(r" [^\W\dA-Z_]{2,},? [^\W\dA-Z_]{2,},? |[\u0370-\u1dff\u3041-\ud7a3]{3}")
_CODE = re.compile(r"[=_{}$|#\\]|--|/\w+/|\w\(")
_SHORT_WORD = re.compile(" [a-z]{1,3} ")
_LETTER_BEYOND_ASCII = re.compile(r"[^\W\d\0-\x7f]")
_LATIN = re.compile("[A-Za-z]+")
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff\u3041-\ud7a3]+")


def language_of(text: str, declared: str | None) -> str | None:
    """None if nothing is declared, and the text is too short to tell."""
    declared = None if declared in ("und", "zxx", "mul") else declared
    if declared and declared not in _KNOWN:  # the detector would name a neighbour
        return declared
    # Names, labels and code are in no language.
    lines = [line for line in text.split("\n") if len(line) >= _SENTENCE or not line.isascii()]
    sentences = [line for line in lines[:: len(lines) // _MAX_LINES + 1] if _is_prose(line)]
    # The detector names one language, and fails on a mixture. Nearly every mixture is a translation with gaps.
    english, others = list[str](), list[str]()
    for line in sentences:
        (english if _is_english(line) else others).append(line)
    sizes = _size(english), _size(others)
    larger, smaller = (english, others) if sizes[0] >= sizes[1] else (others, english)
    if not declared:
        return _detect(larger) or _detect(smaller) or _detect(_telling_labels(lines))
    if max(sizes) < max(_LEAST_TO_OVERRULE, _SHARE_TO_OVERRULE * sum(sizes)) or (declared, larger) == ("en", english):
        return declared
    found = _detect(larger) or declared
    return declared if any({declared, found} <= group for group in _ALIKE) else found


def _is_prose(line: str) -> bool:
    start = line[:_SAMPLE_LENGTH]
    # Unless it ends as a sentence does, a line in ASCII may be code, or a list of keywords with no grammar.
    if line.isascii() and not line.endswith((".", ":", "?", "!")):
        return bool(not _CODE.search(start) and _SHORT_WORD.search(start) and _WORDS.search(start))
    return bool(_WORDS.search(start))


def _telling_labels(lines: list[str]) -> list[str]:
    """For a text without sentences: its lines with letters beyond ASCII, unless all their words could be names."""
    labels = [line for line in lines if _LETTER_BEYOND_ASCII.search(line)][:_MAX_LINES]
    return [] if all(word[0].isupper() for line in labels for word in line.split() if word[0].isalpha()) else labels


def _is_english(line: str) -> bool:
    """One such word may be in a quoted name, so a longer line needs more."""
    return len(_ENGLISH.findall(line, 0, 400)) > min(len(line), 400) // 130


def _size(lines: list[str]) -> int:
    return len("".join(lines).encode(errors="replace"))


def _detect(lines: list[str]) -> str | None:
    """A short sample is quick, and usually enough."""
    text = " ".join(lines)
    if len(text.encode(errors="replace")) < _LEAST_TO_DETECT:
        return None
    found = detect_language(_sample(text, _SAMPLE_LENGTH))
    if found.confidence < _SURE and len(text) > _SAMPLE_LENGTH:
        found = detect_language(_sample(text, 6 * _SAMPLE_LENGTH))
    return _CODES.get(found.language or "") if found.confidence >= _SURE else None


def _sample(text: str, length: int) -> str:
    if len(text) > length:
        step = len(text) * _PIECE_LENGTH // length
        text = " ".join(text[start : start + _PIECE_LENGTH] for start in range(0, len(text), step))
    # The detector goes by the script with the most letters, but text in any script is full of Latin names.
    is_latin = text.isascii() or 2 * _size(_OTHER_SCRIPT.findall(text)) <= _size(_LATIN.findall(text))
    return text if is_latin else _LATIN.sub("", text)
