"""Word's fields, which DOC, DOCX and RTF share. Each has an instruction, and most have a result that is shown."""

import re

from searchbot.extract.formats.draft import Draft

_HYPERLINK = re.compile(r'\s*HYPERLINK\s+(?:"([^"]+)"|([^\s"\\]+))', re.IGNORECASE)
_RUBY = re.compile(r"\s*EQ\b.{0,200}?\\s\\(?:up|do)\s*\d+\(([^()]*)\)[,;]([^()]*)\)", re.IGNORECASE)
_BUTTON = re.compile(r"\s*(?:MACROBUTTON|GOTOBUTTON)\s+\S+\s(.*)", re.IGNORECASE)


def read_instruction(instruction: str, draft: Draft) -> str:
    """Notes the field's link, and returns the text that the instruction itself shows."""
    if link := _HYPERLINK.match(instruction):
        draft.links.append(link[1] or link[2])
    elif ruby := _RUBY.match(instruction):
        draft.add_aside(ruby[1])
        return ruby[2]
    elif button := _BUTTON.match(instruction):
        return button[1]
    return ""
