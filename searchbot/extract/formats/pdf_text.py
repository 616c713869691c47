"""A PDF page's text in the order of reading.

PDFium alone reverses some right-to-left words, and puts spaces after the vowel signs of Indic scripts and Thai. Pages
in those scripts are therefore rebuilt from the positions of their letters.
"""

import ctypes
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from pypdfium2 import PdfObject, PdfPage, PdfTextPage, raw  # type: ignore[import-untyped]

_RIGHT_TO_LEFT = re.compile("[\u0590-\u05f4\u0620-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_WITH_CLUSTERS = re.compile("[\u0590-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]")


class _Letter(NamedTuple):
    """A character with its place on the page and in the order of drawing."""

    text: str
    x: float  # of its middle
    y: float
    height: float
    order: int | None  # of its text object; PDFium's own spaces have none


def page_text(page: PdfPage, layer: PdfTextPage) -> str:
    text: str = layer.get_text_range()
    if not _WITH_CLUSTERS.search(text):
        return text
    objects = list(page.get_objects([raw.FPDF_PAGEOBJ_TEXT]))
    orders = {_address(each.raw): order for order, each in enumerate(objects)}
    blanks = [order for order, each in enumerate(objects) if (box := each.get_bounds())[2] - box[0] < 0.01]
    letters = [_letter(layer, index, orders) for index in range(layer.count_chars())]
    clusters = {order: cluster for order, each in enumerate(objects) if (cluster := _cluster(each))}
    letters = list(_each_cluster_once(letters, clusters))
    letters = [each for index, each in enumerate(letters) if not _is_false_space(letters, index, blanks, clusters)]
    lines = groupby(letters, lambda letter: letter.text in "\r\n")
    text = "\n".join(_line_text(list(line)) for is_break, line in lines if not is_break)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")


def _address(pointer: ctypes.c_void_p) -> int | None:
    return ctypes.cast(pointer, ctypes.c_void_p).value


def _letter(layer: PdfTextPage, index: int, orders: dict[int | None, int]) -> _Letter:
    left, bottom, right, top = layer.get_charbox(index, loose=True)
    code = 0xFFFE if raw.FPDFText_IsHyphen(layer, index) == 1 else min(raw.FPDFText_GetUnicode(layer, index), 0x10FFFF)
    order = (
        None
        if raw.FPDFText_IsGenerated(layer, index)
        else orders.get(_address(raw.FPDFText_GetTextObject(layer, index)))
    )
    return _Letter(chr(code), (left + right) / 2, (bottom + top) / 2, top - bottom, order)


def _cluster(text_object: PdfObject) -> int | None:
    """Identifies the group of glyphs that the object is in, if the PDF spells out that group's text."""
    marks = (raw.FPDFPageObj_GetMark(text_object, index) for index in range(raw.FPDFPageObj_CountMarks(text_object)))
    return next((_address(mark) for mark in marks if raw.FPDFPageObjMark_GetParamValueType(mark, b"ActualText")), None)


def _each_cluster_once(letters: list[_Letter], clusters: dict[int, int]) -> Iterator[_Letter]:
    """Makes one letter of each cluster. PDFium repeats one that overlaps its neighbour, and may reverse one."""
    first_objects: dict[int, int] = {}
    for order, group in groupby(letters, lambda letter: letter.order):
        run = list(group)
        if order is None or order not in clusters:
            yield from run
        elif first_objects.setdefault(clusters[order], order) == order:
            if _RIGHT_TO_LEFT.match(run[0].text):
                run.sort(key=lambda letter: -letter.x)
            yield run[0]._replace(text="".join(letter.text for letter in run))


def _is_false_space(letters: list[_Letter], index: int, blanks: list[int], clusters: dict[int, int]) -> bool:
    """On a page that draws its spaces, PDFium's guess of one is wrong where none was drawn."""
    if not (blanks and 0 < index < len(letters) - 1 and letters[index].text == " " and letters[index].order is None):
        return False
    before, after = letters[index - 1], letters[index + 1]
    if before.order is None or after.order is None or not _WITH_CLUSTERS.match(before.text):
        return False
    first, last = sorted((before.order, after.order))
    is_near = abs(after.x - before.x) < 3 * max(before.height, after.height)
    ends_cluster = before.order in clusters or _is_mark(before.text)
    return is_near and ends_cluster and bisect_left(blanks, first) == bisect_right(blanks, last)


def _is_mark(character: str) -> bool:
    return unicodedata.category(character[0]).startswith("M")


def _line_text(line: list[_Letter]) -> str:
    text = "".join(letter.text for letter in line)
    is_level = abs(line[0].y - line[-1].y) <= abs(line[0].x - line[-1].x)
    if not (is_level and _RIGHT_TO_LEFT.search(text)):
        return text
    words = [list(word) for is_space, word in groupby(line, lambda letter: letter.text.isspace()) if not is_space]
    from_left = list(map(_word_text, sorted(words, key=lambda word: word[0].x)))
    is_leftward = 2 * len(_RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))

    def is_opposite(word: str) -> bool:
        return any(map(str.isalpha, word)) and bool(_RIGHT_TO_LEFT.search(word)) != is_leftward

    runs = groupby(reversed(from_left) if is_leftward else from_left, is_opposite)
    return " ".join(word for opposite, run in runs for word in list(run)[:: -1 if opposite else 1])


def _word_text(word: list[_Letter]) -> str:
    """Its runs of right-to-left letters, of other letters and of punctuation are each put in their place."""
    runs = [list(run) for _, run in groupby(word, lambda letter: _kind(letter.text))]
    leftward = [run for run in runs if _RIGHT_TO_LEFT.match(run[0].text)]
    for run in leftward:
        bases = [letter for letter in run if not _is_mark(letter.text)]
        if bases and bases[0].x < bases[-1].x:
            run.reverse()
    runs.sort(key=lambda run: run[0].x, reverse=bool(leftward))
    return "".join(letter.text for run in runs for letter in run)


def _kind(character: str) -> str:
    if _RIGHT_TO_LEFT.match(character):
        return "right-to-left"
    return "letter" if character[0].isalnum() or _is_mark(character) else "punctuation"
