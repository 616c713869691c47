"""What the world's scripts need before their words can be compared. es_mappings/default.json has the same lists."""

import re
import unicodedata

_ASCII = bytes(range(128))


def _listed(ranges: str) -> str:
    """The characters of a list such as "ad 200b-200f"."""
    bounds = ([int(code, 16) for code in each.split("-")] for each in ranges.split())
    return "".join(chr(code) for each in bounds for code in range(each[0], each[-1] + 1))


# The soft hyphen, joiners, spaces without width, marks of direction and variation selectors.
INVISIBLE = _listed("ad 34f 61c 180e 200b-200f 202a-202e 2060-206f fe00-fe0f feff")
# Accents; the vowel marks of Hebrew, Arabic and Syriac; the tatweel; the nuktas of Indian scripts.
_OPTIONAL = _listed(
    "300-36f 591-5bd 5bf 5c1-5c2 5c4-5c5 5c7 610-61a 640 64b-65f 670 6d6-6dc 6df-6e8 6ea-6ed 730-74a 93c 9bc a3c b3c"
)
_COMPOSED = "İΆΈΉΊΌΎΏΪΫάέήίόύώϊϋΐΰёЁآأؤإئ" + _listed("958-95f 9dc-9dd 9df")
PLAIN_FORMS = {
    **dict.fromkeys(INVISIBLE + _OPTIONAL, ""),
    **{letter: unicodedata.normalize("NFD", letter)[0] for letter in _COMPOSED},
    # The final sigma, and Arabic letters that keyboards and writers use for each other.
    **dict(zip("ς\u0671\u0649\u06cc\u0629\u06c0\u06a9", "σ\u0627\u064a\u064a\u0647\u0647\u0643", strict=True)),
    **{digit: str(int(digit)) for digit in _listed("660-669 6f0-6f9")},
}

# Hangul, kana and ideographs.
_EAST_ASIAN = (
    "\u1100-\u11ff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3131-\u318e\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U0003ffff"
)
_SOUTHEAST_ASIAN = _listed("e01-e3a e40-e4e e81-ece edc-edf 1000-103f 1050-108f 1780-17d3")  # Thai, Lao, Burmese, Khmer
_MARKS = "".join(mark for mark in _listed("900-dff") + _SOUTHEAST_ASIAN if unicodedata.category(mark).startswith("M"))
EAST_ASIAN = re.compile(f"[{_EAST_ASIAN}]+")
UNSPACED = re.compile(f"[{_EAST_ASIAN}]+|[{_SOUTHEAST_ASIAN}]+")  # a word in these need not have spaces around it
WORD_MARKS = _MARKS + _OPTIONAL
WORD_CHARACTER = rf"(?:[^\W_]|[{WORD_MARKS}{INVISIBLE}])"  # to Python, a mark is no part of a word

# Tantivy's fast tokenizer ends a word at viramas and tone marks, so the embedded index holds letters in their place.
_SPLITTING_MARKS = _listed("94d 9cd a4d acd b4d bcd c4d ccd d4d dca e47-e4c e4e eba ec8-ecc 1037 1039-103a 17c9-17d3")
_STAND_INS = {mark: chr(0x13000 + number) for number, mark in enumerate(_SPLITTING_MARKS)}
_STOOD_FOR = str.maketrans({stand_in: mark for mark, stand_in in _STAND_INS.items()})

_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_MARKED = re.compile(f"[{''.join(PLAIN_FORMS)}]")
_SPLITTING_MARK = re.compile(f"[{_SPLITTING_MARKS}]")
_WITH_MARKS = re.compile(f".[{_MARKS}]*")


def beyond_ascii(text: str) -> str:
    """Its other characters. Looking only at these is ten times as fast in text with a few curly quotes."""
    return "" if text.isascii() else text.encode(errors="replace").translate(None, _ASCII).decode()


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text) if _INVISIBLE.search(beyond_ascii(text)) else text


def plain(text: str) -> str:
    """Without invisible characters and optional marks. Composed Latin letters keep their accents."""
    return _MARKED.sub(lambda marked: PLAIN_FORMS[marked[0]], text)


def characters_of(run: str) -> list[str]:
    """Those of a run of unspaced text, each with its marks."""
    return list(unicodedata.normalize("NFKC", run)) if EAST_ASIAN.match(run) else _WITH_MARKS.findall(run)


def with_stand_ins(text: str) -> str:
    if not _SPLITTING_MARK.search(beyond_ascii(text)):
        return text
    return _SPLITTING_MARK.sub(lambda mark: _STAND_INS[mark[0]], text)


def without_stand_ins(term: str) -> str:
    return term if term.isascii() else term.translate(_STOOD_FOR)
