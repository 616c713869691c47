"""The code pages of Windows, in which old Office files and RTF keep their text."""

import locale
from contextlib import suppress

_CODECS = {
    1200: "utf-16-le",
    10000: "mac-roman",
    10006: "mac-greek",
    10007: "mac-cyrillic",
    10029: "mac-latin2",
    10001: "cp932",
    20866: "koi8-r",
    21866: "koi8-u",
    51932: "euc-jp",
    51949: "euc-kr",
    54936: "gb18030",
    **dict.fromkeys((50220, 50221, 50222), "iso-2022-jp"),
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
    65001: "utf-8",
}
_LANGUAGES = {
    874: "th",
    932: "ja",
    936: "zh",
    949: "ko",
    950: "zh_TW zh_HK zh_MO zh_CHT",
    1250: "bs cs hr hu pl ro sk sl sq",
    1251: "be bg kk ky mk mn ru sr tt uk",
    1253: "el",
    1254: "az tr",
    1255: "he",
    1256: "ar fa ur",
    1257: "et lt lv",
    1258: "vi",
}
_BY_LANGUAGE = {language: page for page, languages in _LANGUAGES.items() for language in languages.split()}
# A font names its script by one of these numbers.
BY_CHARSET = {
    77: 10000,
    78: 932,
    128: 932,
    129: 949,
    130: 1361,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
    254: 437,
    255: 850,
}


def codec_of(code_page: int) -> str:
    name = _CODECS.get(code_page, f"cp{code_page}")
    with suppress(LookupError):
        b"a".decode(name, "replace")
        return name
    return "cp1252"


def code_page_of_locale(identifier: int) -> int | None:
    """None for western European and unknown languages."""
    name = locale.windows_locale.get(identifier & 0xFFFF, "")
    return _BY_LANGUAGE.get(name) or _BY_LANGUAGE.get(name.partition("_")[0])
