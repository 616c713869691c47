"""The control words of RTF that bear on the text. The reader passes over all others."""


def _set(names: str) -> frozenset[bytes]:
    return frozenset(names.encode().split())


CHARACTERS = {
    **dict.fromkeys(_set(r"tab emspace enspace qmspace \~"), " "),
    **dict.fromkeys((b"line", b"\\\n", b"\\\r"), "\n"),
    b"emdash": "—",
    b"endash": "–",
    b"bullet": "•",
    b"\\_": "\u2011",
    b"\\-": "",
    b"zwj": "\u200d",
    b"zwnj": "\u200c",
    b"lquote": "‘",
    b"rquote": "’",
    b"ldblquote": "“",
    b"rdblquote": "”",
}
PARAGRAPH_ENDS = _set("par cell nestcell row nestrow sect page column")
CODE_PAGES = {b"ansicpg": None, b"mac": 10000, b"pc": 437, b"pca": 850}  # the first is followed by its number

# Their numbers last to the end of the group, or to one of the resets.
STATE = _set("f deff fcharset cpg uc v deleted s outlinelevel yr mo dy hr min")
RESETS = {b"plain": _set("f v deleted"), b"pard": _set("s outlinelevel")}

# Words that say what a group's text is for.
ASIDES = _set("footnote annotation shptxt dptxbxtext header headerl headerr headerf footer footerl footerr footerf")
PROPERTIES = {
    **{name: name.decode() for name in _set("title subject author keywords category company manager")},
    b"doccomm": "description",
    b"operator": "last-modified-by",
    b"creatim": "created",
    b"revtim": "modified",
    b"staticval": "",  # a custom one, which the propname before it names
}
DESTINATIONS = ASIDES | PROPERTIES.keys() | _set("fonttbl stylesheet info fldinst listtext pntext propname")
# Pictures, tables of definitions, and second copies for older programs.
SKIPPED = _set(
    "pict objdata colortbl listtable listoverridetable revtbl filetbl sp shprslt nonshppict nonesttables "
    "xe tc txe pntxta pntxtb ftnsep ftnsepc aftnsep aftnsepc"
)
# A group that starts with \* is skipped unless its first word is known. These hold groups with text.
TRANSPARENT = _set("shpinst shpgrp shp do ud userprops moMath moMathPara nesttableprops")
