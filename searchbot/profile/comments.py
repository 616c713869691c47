"""Comments at the end of a rule's line."""

import re

from searchbot.rules.patterns.pattern import Line, RuleError

_LITERAL = r"\\Q.*?(?:\\E|$)|\\.|\[(?:\\.|[^\]\\])*+\]"
# A # that opens a value, or stands in or before one as in C# and No. #1, is none of these.
_PARTS = re.compile(
    rf"{_LITERAL}|(?:[-=]>|,)\s*+#(?=\w)|(?P<comment>(?<!\s)(?:\s++#(?!\w)|(?:\s{{2,}}+|\t)#))|(?P<unclear>\s#(?!\d))"
)
# A filter's line ends in its pattern, so anything that was meant as a comment would keep it from matching.
_NO_PART_OF_A_URL = re.compile(rf"{_LITERAL}|(?P<unclear>#\s|\s(?://|;|--)\s)")
_COMMENTS_FLAG = re.compile(r"\(\?[a-zA-Z]*x")


def without_comment(line: Line, start: int = 0) -> Line:
    """Text before `start` is left as it is."""
    for part in _PARTS.finditer(line.text, start):
        if part["comment"] or (part["unclear"] and _COMMENTS_FLAG.search(line.text, start)):
            return line._replace(text=line.text[: part.start()])
        if part["unclear"]:
            raise RuleError(line, r"it is unclear whether # starts a comment. Put a space after it, or write \#.")
    return line


def mapping_without_comment(line: Line) -> Line:
    return without_comment(line, max(line.text.find("->"), 0))


def filter_without_comment(line: Line) -> Line:
    line = without_comment(line)
    if not _COMMENTS_FLAG.search(line.text) and any(part["unclear"] for part in _NO_PART_OF_A_URL.finditer(line.text)):
        remedy = "Start a comment with a # between spaces. If it is part of the URL, write its spaces as [ ]."
        raise RuleError(line, f"the pattern seems to end in a comment. {remedy}")
    return line
