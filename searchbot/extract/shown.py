"""Makes the parsed tree hold what a browser shows, or what a visitor can open."""

from typing import Any

import turbohtml
from turbohtml import Document, Element

from searchbot.extract.decorations import remove_decorations

_SHADOW_ROOT = "template:is([shadowrootmode], [shadowroot])"
_MENU = "nav, dialog, [role=navigation], [role=banner], [role=menu], [role=dialog], [role=listbox], [role=tooltip]"
_IN_MENU = f"{_MENU}, header:not(main *, article *, section *)"
_NO_PANEL = "[aria-haspopup]:not([aria-haspopup=false]), [role=combobox], input"


def parse_shown(markup: str | bytes, **options: Any) -> Document:
    document = turbohtml.parse(markup, positions=False, allow_declarative_shadow_roots=False, **options)
    # A selector with one tag is looked up in an index. Any other reads the whole tree, which takes fifty times as long.
    has_either = document.select("template") or document.select("iframe")
    for element in reversed(document.select("template, iframe")) if has_either else ():  # the innermost first
        if element.tag == "iframe":
            _fill_frame(element)
        elif element.matches(_SHADOW_ROOT):
            _attach_shadow_root(element)
    _open_panels(document)
    remove_decorations(document)
    return document


def _fill_frame(frame: Element) -> None:
    """The frame stays around its text, so that a rule can name it."""
    if (source := frame.attr("srcdoc")) is None:
        return
    inner = turbohtml.parse(source, positions=False).remove("meta, base, link, title, script, iframe")
    frame.clear()
    if (body := inner.select_one("body")) is not None:
        frame.append(box := Element("div"))
        box.extend(body.children)


def _attach_shadow_root(template: Element) -> None:
    """Each child of the host moves to the slot that it names. A browser shows no other."""
    if not isinstance(host := template.parent, Element):
        return
    slots = {slot.attr("name") or "": slot for slot in reversed(template.select("slot"))}
    assigned: dict[str, list[turbohtml.Node]] = {}
    for child in host.children:
        name = (child.attr("slot") or "") if isinstance(child, Element) else ""
        if child != template and name in slots:
            assigned.setdefault(name, []).append(child)
    for name, children in assigned.items():
        if any(isinstance(child, Element) or child.text.strip() for child in children):
            slots[name].clear()
            slots[name].extend(children)
    shown = [node for fragment in template.children for node in fragment.children]
    host.clear()
    host.extend(shown)


def _open_panels(document: Document) -> None:
    if not (hidden := document.select("[hidden]")):
        return
    controls = document.select(f"[aria-controls]:not({_NO_PANEL})")
    ids = {name for one in controls if not one.closest(_IN_MENU) for name in (one.attr("aria-controls") or "").split()}
    for panel in hidden:
        if panel.attr("id") in ids and not panel.matches(_MENU):
            del panel.attrs["hidden"]
