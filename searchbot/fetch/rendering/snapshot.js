// The page as HTML, or null if that is too long. Unlike outerHTML, it includes what web components show.
(maxLength) => {
  const inert = document.implementation.createHTMLDocument(""); // runs no script and loads nothing

  const shownChildren = (node) => {
    const assigned = node.localName === "slot" ? node.assignedNodes?.() : null;
    return assigned?.length ? assigned : (node.shadowRoot ?? node).childNodes;
  };
  const copy = (node) => {
    if (node.nodeType === Node.CDATA_SECTION_NODE) return inert.createTextNode(node.data);
    const twin = inert.importNode(node, false);
    for (const child of shownChildren(node)) {
      if (child.localName !== "noscript") twin.appendChild(copy(child));
    }
    return twin;
  };
  const root = document.documentElement ? copy(document.documentElement) : inert.documentElement;

  // A router may have changed the address that relative links count from.
  const loadedFrom = performance.getEntriesByType("navigation")[0]?.name;
  if (loadedFrom && location.pathname !== new URL(loadedFrom).pathname && !root.querySelector("base[href]")) {
    const base = inert.createElement("base");
    base.setAttribute("href", location.href);
    root.querySelector("head")?.prepend(base);
  }

  const html = "<!doctype html>" + root.outerHTML;
  return html.length > maxLength ? null : html;
}
