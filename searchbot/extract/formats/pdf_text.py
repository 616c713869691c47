"""A PDF page's text in the order of reading.

PDFium alone reverses some right-to-left words, and puts spaces after the vowel signs of Indic scripts and Thai. Pages
in those scripts are therefore rebuilt from the positions of their letters.
"""

import ctypes
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from pypdfium2 import PdfObject, PdfPage, PdfTextPage, raw  # type: ignore[import-untyped]

MAX_LETTER_GAP = 0.2  # of the font's size

_RIGHT_TO_LEFT = re.compile("[\u0590-\u05f4\u0620-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_WITH_CLUSTERS = re.compile("[\u0590-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]")


class _Letter(NamedTuple):
    """A character with its place on the page and in the order of drawing."""

    text: str
    x: float  # of its middle
    y: float
    order: int | None  # of its text object; PDFium's own spaces have none


class _Drawing:
    """The text objects of a page, in the order of drawing."""

    def __init__(self, page: PdfPage) -> None:
        self._objects = objects = list(page.get_objects([raw.FPDF_PAGEOBJ_TEXT]))
        self.orders = {_address(each.raw): order for order, each in enumerate(objects)}
        self.clusters = {order: cluster for order, each in enumerate(objects) if (cluster := _cluster(each))}
        self._spans = [each.get_bounds()[::2] for each in objects]  # the left and right edge
        self._blanks = [order for order, (left, right) in enumerate(self._spans) if right - left < 0.01]
        for _, group in groupby(self.clusters, self.clusters.get):
            members = list(group)
            edges = [edge for order in members for edge in self._spans[order]]
            self._spans[members[0] : members[-1] + 1] = [(min(edges), max(edges))] * (members[-1] + 1 - members[0])

    def separator(self, one: int, other: int, guess: str) -> str:
        """What stands between two objects. PDFium's guess holds unless they are near each other on one line."""
        first, last = sorted((one, other))
        matrix, other_matrix = self._objects[first].get_matrix(), self._objects[last].get_matrix()
        size = ctypes.c_float()
        raw.FPDFTextObj_GetFontSize(self._objects[first], size)
        em = size.value * abs(matrix.a)
        (left, right), (other_left, other_right) = self._spans[first], self._spans[last]
        gap = max(other_left - right, left - other_right)
        if gap >= em or abs(matrix.f - other_matrix.f) >= em * 0.7:
            return guess
        has_blank = bisect_left(self._blanks, first) < bisect_right(self._blanks, last)
        # Only where a page draws its spaces does the lack of one say anything.
        return "" if self._blanks and not has_blank and gap < MAX_LETTER_GAP * em else " "


def page_text(page: PdfPage, layer: PdfTextPage) -> str:
    text: str = layer.get_text_range()
    if not _WITH_CLUSTERS.search(text):
        return text
    drawing = _Drawing(page)
    letters = [_letter(layer, index, drawing.orders) for index in range(layer.count_chars())]
    letters = _with_true_separators(_each_cluster_once(letters, drawing.clusters), drawing)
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
    return _Letter(chr(code), (left + right) / 2, (bottom + top) / 2, order)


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


def _with_true_separators(letters: Iterable[_Letter], drawing: _Drawing) -> list[_Letter]:
    result: list[_Letter] = []
    guess = ""
    for letter in letters:
        if letter.order is None and letter.text.isspace():
            guess = min(guess or " ", letter.text)  # a line break outweighs a space
            continue
        if guess and result and (before := result[-1].order) is not None and letter.order is not None:
            is_affected = _WITH_CLUSTERS.match(result[-1].text) or _WITH_CLUSTERS.match(letter.text)
            guess = drawing.separator(before, letter.order, guess) if is_affected else guess
        result += [letter._replace(text=guess), letter] if guess else [letter]
        guess = ""
    return result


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
