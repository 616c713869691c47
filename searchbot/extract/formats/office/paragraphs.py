"""The text in the XML of Word's documents and of Office's slides, drawings and charts."""

import re
from collections.abc import Callable, Set
from functools import lru_cache

from lxml import etree

from searchbot.extract.formats.draft import Draft
from searchbot.extract.formats.numbering import labelled
from searchbot.extract.formats.office.docx_lists import next_label
from searchbot.extract.formats.office.word_fields import read_instruction
from searchbot.extract.formats.office.word_lists import MAX_STYLE_DEPTH, WordLists
from searchbot.extract.formats.xml_tree import local_name

_MARKS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011", "sym": " "}
# Formatting, tracked deletions, and the numbers behind a chart.
_SKIPPED = frozenset({"rPr", "pPr", "tblPr", "tcPr", "spPr", "del", "moveFrom", "numCache", "numLit", "numDim"})
_CHART_LABELS = ("strCache", "strLit", "multiLvlStrCache", "strDim", "tx", "txData")
_OFF = ("0", "false", "off")

_name: Callable[[object], str] = lru_cache(maxsize=4096)(local_name)


class ParagraphReader:
    """Adds paragraphs and headings to a draft."""

    def __init__(self, draft: Draft) -> None:
        self.levels: dict[str, int] = {}  # of Word's heading styles
        self.lists = WordLists()
        self.hiding_styles: set[str] = set()
        self.title_level: int | None = 1  # of a slide's title; only the first slide's may be the file's
        self.is_template = False  # then placeholders hold only prompts, such as "Click to add title"
        self._draft = draft
        self._instructions: list[str] = []  # of the fields that are open

    def add(self, root: etree._Element) -> None:
        self._walk(root, [])
        labels = (
            value.text
            for group in root.iter(*(f"{{*}}{name}" for name in _CHART_LABELS))
            for value in group.iter("{*}v", "{*}pt")
        )
        for label in dict.fromkeys(labels):
            self._draft.add_text(label or "")

    def _walk(self, parent: etree._Element, pieces: list[str]) -> None:
        # The parser nests at most 256 elements, which bounds the recursion.
        for element in parent:
            name = _name(element.tag)
            if name == "t" and not len(element):  # in SmartArt it holds paragraphs
                pieces.append((element.text or "").replace("\n", " "))
            elif name in _SKIPPED:
                if name == "rPr" and len(element) and _is_hidden(element, self.hiding_styles):
                    return
            elif name in _MARKS:
                pieces.append(_MARKS[name])
            elif name == "p":
                if self._draft.full:
                    return
                self._add_paragraph(element)
            elif name == "r" or not self._read_special(name, element, pieces):
                self._walk(element, pieces)

    def _read_special(self, name: str, element: etree._Element, pieces: list[str]) -> bool:
        """Returns whether the element's content is dealt with."""
        match name:
            case "AlternateContent":  # the same thing for newer and older programs
                with_text = (choice for choice in element if choice.find(".//{*}t") is not None)
                self._walk(next(with_text, element), pieces)
                return True
            case "sp":
                return self._read_placeholder(element)
            case "fld":
                return element.get("type") == "slidenum" or self.is_template
            case "rt":  # the reading of ruby, which would break up the word below it
                self._draft.add_aside("".join(element.itertext("{*}t")))
                return True
            case "textpath" | "text":  # WordArt; a comment on a slide
                self._draft.add_text(element.get("string") or element.text or "")
            case "ddList":
                entries, chosen = element.findall("{*}listEntry"), _value(element.find("{*}result")) or "0"
                pieces += [_value(entry) for number, entry in enumerate(entries) if str(number) == chosen]
            case "fldSimple":
                pieces.append(read_instruction(_value(element, "instr"), self._draft))
            case "instrText" if self._instructions:
                self._instructions[-1] += element.text or ""
            case "fldChar" if _value(element, "fldCharType") == "begin":
                self._instructions.append("")
            case "fldChar" if _value(element, "fldCharType") == "end" and self._instructions:
                pieces.append(read_instruction(self._instructions.pop(), self._draft))
            case "e" | "num" | "den":  # the parts of a formula
                pieces.append(" ")
        return False

    def _add_paragraph(self, paragraph: etree._Element) -> str:
        pieces: list[str] = []
        is_formatted = len(paragraph) and _name((properties := paragraph[0]).tag) == "pPr" and len(properties)
        label = next_label(paragraph, self.lists) if is_formatted and self.lists.lists else ""
        if is_formatted and self.hiding_styles and _value(properties.find("{*}pStyle")) in self.hiding_styles:
            label = ""
            for run in paragraph.iterfind(".//{*}r/{*}rPr/{*}vanish/../.."):  # only such a run can switch it off
                self._walk(run, pieces)
        else:
            self._walk(paragraph, pieces)
        self._draft.add_text(labelled(label, text := "".join(pieces)))
        if text and is_formatted:
            level = _outline_level(properties) or self.levels.get(_value(properties.find("{*}pStyle")))
            if level is not None:
                self._draft.add_heading(text, level)
        return text

    def _read_placeholder(self, shape: etree._Element) -> bool:
        placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
        if placeholder is None:
            return False
        if self.is_template:
            return placeholder.get("type") not in ("hdr", "ftr") or _is_prompt("".join(shape.itertext("{*}t")))
        if placeholder.get("type") in ("title", "ctrTitle"):
            self._draft.add_heading(" ".join(map(self._add_paragraph, shape.iter("{*}p"))), self.title_level)
            return True
        return False


def heading_levels(styles: etree._Element) -> dict[str, int]:
    """By the style's id, which is translated. A built-in style's name is always English. A title has level 0."""
    levels, bases = {}, {}
    for style in styles.iter("{*}style"):
        identifier, name = _value(style, "styleId"), _value(style.find("{*}name")).lower()
        if built_in := re.fullmatch(r"title|heading ([1-9])", name):
            levels[identifier] = int(built_in[1] or 0)
        elif style.find("{*}pPr/{*}outlineLvl") is None:
            bases[identifier] = _value(style.find("{*}basedOn"))
        elif level := _outline_level(style.findall("{*}pPr")[0]):
            levels[identifier] = level
    for _ in range(MAX_STYLE_DEPTH):
        levels |= {identifier: levels[base] for identifier, base in bases.items() if levels.get(base)}
    return levels


def hiding_styles(styles: etree._Element) -> set[str]:
    """The ids of those that hide a paragraph or a run of text."""
    hiding, bases = set[str](), {}
    for style in styles.iter("{*}style"):
        if (mark := style.find("{*}rPr/{*}vanish")) is None:
            bases[_value(style, "styleId")] = _value(style.find("{*}basedOn"))
        elif _value(mark) not in _OFF:
            hiding |= {_value(style, "styleId")} - {""}
    for _ in range(MAX_STYLE_DEPTH):
        hiding |= {identifier for identifier, base in bases.items() if identifier and base in hiding}
    return hiding


def _is_prompt(footer: str) -> bool:
    """LibreOffice writes one of these into a master that has no footer."""
    return footer == "Footer" or (footer.startswith("<") and footer.endswith(">"))


def _outline_level(properties: etree._Element) -> int | None:
    level = _value(properties.find("{*}outlineLvl"))
    return int(level) + 1 if re.fullmatch("[0-8]", level) else None


def _is_hidden(run_properties: etree._Element, styles: Set[str] = frozenset()) -> bool:
    for mark in run_properties.iterchildren("{*}vanish"):
        return _value(mark) not in _OFF
    return bool(styles) and _value(run_properties.find("{*}rStyle")) in styles


def _value(element: etree._Element | None, attribute: str = "val") -> str:
    return "" if element is None else next((value for name, value in element.items() if _name(name) == attribute), "")
