"""The lists of a DOCX file."""

from collections.abc import Iterable

from lxml import etree

from searchbot.extract.formats.numbering import Level, whole_number
from searchbot.extract.formats.office.word_lists import Item, WordList, WordLists
from searchbot.extract.formats.xml_tree import local_name

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
_DEPTHS = range(9)


def add_lists(numbering: etree._Element, lists: WordLists) -> None:
    definitions = {_value(each, ".", "abstractNumId"): each for each in numbering.iterfind("{*}abstractNum")}
    by_style = {style: key for key, each in definitions.items() if (style := _value(each, "{*}styleLink"))}
    levels = {key: _levels(each.iterfind("{*}lvl")) for key, each in definitions.items()}
    links = {key: by_style.get(_value(each, "{*}numStyleLink"), key) for key, each in definitions.items()}
    for entry in numbering.iterfind("{*}num"):
        if (key := links.get(_value(entry, "{*}abstractNumId"))) is not None:
            restarts = {
                whole_number(_value(change, ".", "ilvl"), 0): whole_number(start, 1)
                for change in entry.iterfind("{*}lvlOverride")
                if (start := _value(change, "{*}startOverride"))
            }
            own = levels[key] | _levels(entry.iterfind("{*}lvlOverride/{*}lvl"))
            lists.lists[whole_number(_value(entry, ".", "numId"), -1)] = WordList(key, own, restarts)


def add_styles(styles: etree._Element, lists: WordLists) -> None:
    for style in styles.iter("{*}style"):
        lists.styles[_value(style, ".", "styleId")] = _item(style, "{*}basedOn")


def next_label(paragraph: etree._Element, lists: WordLists) -> str:
    place = lists.resolve(_item(paragraph, "{*}pPr/{*}pStyle"))
    return lists.next_label(*place) if place and paragraph.find("{*}pPr/{*}rPr/{*}del") is None else ""


def _item(element: etree._Element, base: str) -> Item:
    number, depth = (_value(element, f"{{*}}pPr/{{*}}numPr/{{*}}{name}") for name in ("numId", "ilvl"))
    return Item(
        whole_number(number, 0) if number else None, whole_number(depth, 0) if depth else None, _value(element, base)
    )


def _levels(elements: Iterable[etree._Element]) -> dict[int, Level]:
    return {
        depth: Level(
            _value(level, "{*}lvlText"),
            "" if (style := _value(level, ".//{*}numFmt")) in ("bullet", "none") else _STYLES.get(style, "1"),
            whole_number(_value(level, "{*}start"), 0),
            only_digits=level.find("{*}isLgl") is not None,
        )
        for level in elements
        if (depth := whole_number(_value(level, ".", "ilvl"), 0)) in _DEPTHS
    }


def _value(parent: etree._Element, path: str, attribute: str = "val") -> str:
    element = parent.find(path)
    return next((v for name, v in element.items() if local_name(name) == attribute), "") if element is not None else ""
