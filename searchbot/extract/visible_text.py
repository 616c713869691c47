"""The words that a reader sees, one block a line."""

import re

from turbohtml import Element, Node, Text

INVISIBLE = (
    "head, title, script, style, template, applet, noframes, noembed, iframe, svg, textarea, datalist, "
    "[hidden]:not([hidden=until-found])"
)
BLOCKS = frozenset(
    "address article aside blockquote br button caption center dd details dialog dir div dl dt fieldset figcaption "  # noqa: SIM905
    "figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr label legend li main menu nav ol optgroup option p pre "
    "section select summary table td th tr ul".split()
)

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\ufeff\ufdd0-\ufdef]")


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub("", text).split())


def tidy_lines(text: str) -> list[str]:
    return list(filter(None, map(one_line, text.split("\n"))))


def visible_lines(root: Node) -> list[str]:
    """The caller has removed what is INVISIBLE."""
    pieces: list[str] = []
    _gather(root, pieces, preformatted=False)
    return tidy_lines("".join(pieces))


def _gather(parent: Node, pieces: list[str], *, preformatted: bool) -> None:
    # The parser nests at most 512 elements, which bounds the recursion.
    for node in parent:
        if isinstance(node, Text):
            pieces.append(node.data if preformatted else node.data.replace("\n", " "))
        elif isinstance(node, Element):
            edge = "\n" if node.tag in BLOCKS else " " if node.tag == "img" else ""
            pieces.append(edge)
            _gather(node, pieces, preformatted=preformatted or node.tag == "pre")
            pieces.append(edge)
