// Copies the page. Unlike outerHTML, the copy includes what web components show.
(maxLength) => {
  const inert = document.implementation.createHTMLDocument(""); // runs no script and loads nothing
  const copies = new WeakMap(); // the latest of each element

  const shownChildren = (node) => {
    const assigned = node.localName === "slot" ? node.assignedNodes?.() : null;
    return assigned?.length ? assigned : (node.shadowRoot ?? node).childNodes;
  };

  // The crawl takes a bare fragment for an anchor, so a link to a route is written out in full.
  const routeLink = (link) => {
    const [route, query] = link.hash.split("?");
    const isHere = route === (location.hash.split("?")[0] || "#/");
    // Since the route takes up the fragment, some apps name a heading in its query, as in #/guide?id=setup.
    const anchor = isHere && query && [...new URLSearchParams(query).values()].at(-1);
    return anchor && document.getElementById(anchor)?.matches("h1, h2, h3, h4, h5, h6") ? `#${anchor}` : link.href;
  };

  const copy = (node) => {
    if (node.nodeType === Node.CDATA_SECTION_NODE) return inert.createTextNode(node.data);
    const twin = inert.importNode(node, false);
    if (node.nodeType === Node.ELEMENT_NODE) copies.set(node, twin);
    if (node.hash && /^\s*#!?\//.test(node.getAttribute("href"))) twin.setAttribute("href", routeLink(node));
    // The copy is UTF-8, but a browser sends a query in the encoding of the page.
    else if (node.search && document.characterSet !== "UTF-8" && node.getAttribute("href")?.includes("?")) {
      twin.setAttribute("href", node.href);
    }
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

  const html = () => {
    const text = "<!doctype html>" + root.outerHTML;
    return text.length > maxLength ? null : text;
  };
  return {root, copy, copies, shownChildren, html};
}
