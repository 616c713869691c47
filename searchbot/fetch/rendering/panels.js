// Opens tabs and accordions one at a time, and adds their panels to the copy that snapshot.js made.
({root, copy, copies, shownChildren}) => {
  const CONTROLS = "[role=tab], [aria-expanded], details > summary";
  const NOT_CONTROLS = ":disabled, [aria-disabled=true], [aria-haspopup]:not([aria-haspopup=false]), input, select";
  const MENUS = `nav:not([role=tablist], :has([role=tab])), aside, footer, body > header, dialog, [role=navigation],
    [role=banner], [role=menu], [role=menubar], [role=combobox], [role=dialog], [role=tree]`;

  const all = (selector, within = document) => [...within.querySelectorAll("*")].flatMap((element) => [
    ...(element.matches(selector) ? [element] : []),
    ...(element.shadowRoot ? all(selector, element.shadowRoot) : []),
  ]);
  const rawText = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    return ["script", "style"].includes(node.localName) ? "" : [...shownChildren(node)].map(rawText).join("");
  };
  const textOf = (node) => (node ? rawText(node).replace(/\s+/g, " ").trim() : "");
  const isTab = (control) => control.matches("[role=tab]");
  const tabList = (tab) => tab.closest("[role=tablist]") ?? tab.parentElement ?? tab;
  const label = (control) => `${control.getAttribute("aria-controls")} ${textOf(control)}`;

  const namedPanel = (control) => control.getRootNode().getElementById?.(control.getAttribute("aria-controls"));
  const panelOf = (control) => {
    if (control.localName === "summary") return control.parentElement;
    if (control.hasAttribute("aria-controls")) return namedPanel(control);
    if (!isTab(control)) return control.nextElementSibling ?? control.parentElement?.nextElementSibling;
    for (let box = tabList(control); box; box = box.parentNode) {
      const panel = all("[role=tabpanel]", box).find((one) => one.checkVisibility() && !one.contains(control));
      if (panel) return panel;
    }
    return tabList(control).nextElementSibling;
  };

  const isClosed = (control) => {
    if (control.localName === "summary") return !control.parentElement.open;
    return control.getAttribute(isTab(control) ? "aria-selected" : "aria-expanded") !== "true";
  };
  const mayClick = (control) =>
    !control.matches(NOT_CONTROLS) && !control.closest(MENUS) && !(control.form && control.type === "submit") &&
    /^(#(?!!?\/)|javascript:|$)/.test(control.closest("a[href]")?.getAttribute("href") ?? "");

  // An app may replace its controls at each click, so those are also known by label and position.
  const handled = [];
  const closedControls = () => all(CONTROLS).flatMap((element, position) => {
    if (!(isClosed(element) && mayClick(element) && element.checkVisibility())) return [];
    const name = label(element);
    const isSame = (old) => old.element === element || (!old.element.isConnected && old.position === position);
    return handled.some((old) => old.name === name && isSame(old)) ? [] : [{element, position, name}];
  });
  // Switching a tab removes the controls in the panel before it. So accordions go first, and then inner tabs.
  const nextControl = (closed) => closed.find(({element}) => !isTab(element)) ??
    closed.find(({element}) => tabList(element) === tabList(closed.at(-1).element));

  const reveal = (twin) => {
    for (const name of ["hidden", "aria-hidden", "inert", "style"]) twin.removeAttribute(name);
    if (twin.localName === "details") twin.setAttribute("open", "");
    return twin;
  };
  const copyOf = (element) => (element && root.contains(copies.get(element) ?? null) ? copies.get(element) : null);
  // A closed panel that has its text already needs no click.
  const filledPanel = (control) => {
    if (control.localName === "summary") {
      const details = control.parentElement;
      return textOf(details) === textOf(control) ? null : copyOf(details);
    }
    const panel = namedPanel(control);
    const hasText = /[^.…]$|.{30}/.test(textOf(panel)); // more than "Loading…"
    return hasText && !panel.checkVisibility({visibilityProperty: true}) ? copyOf(panel) : null;
  };

  const kept = new Set();
  let opened, textBefore, place, lastAdded;
  const openPanel = () => {
    const control = opened.element.isConnected ? opened.element : all(CONTROLS)[opened.position];
    return control && (control === opened.element || label(control) === opened.name) ? panelOf(control) : null;
  };

  return {
    hasControls: () => root.querySelector(CONTROLS) !== null && closedControls().length > 0,

    openNext() {
      for (let closed; (closed = closedControls()).length; ) {
        const filled = closed.filter(({element}) => filledPanel(element));
        for (const {element} of filled) reveal(filledPanel(element));
        handled.push(...filled);
        if (filled.length) continue;
        handled.push((opened = nextControl(closed)));
        const control = opened.element;
        const chosen = isTab(control) && tabList(control).querySelector("[role=tab][aria-selected=true]");
        const shown = panelOf(chosen || control);
        textBefore = shown?.checkVisibility() ? textOf(shown) : "";
        if (chosen) {
          kept.add(textBefore);
          handled.push({element: chosen, position: all(CONTROLS).indexOf(chosen), name: label(chosen)});
        }
        const row = isTab(control) ? tabList(control) : control.closest("h1, h2, h3, h4, h5, h6") ?? control;
        place = (isTab(control) && copyOf(shown)) || copyOf(row) || lastAdded;
        // Some libraries switch tabs on mousedown.
        control.dispatchEvent(new MouseEvent("mousedown", {bubbles: true, composed: true}));
        control.dispatchEvent(new MouseEvent("click", {bubbles: true, composed: true, cancelable: true}));
        return true;
      }
      return false;
    },

    newText() {
      const text = textOf(openPanel());
      return text === textBefore ? "" : text;
    },

    keepPanel() {
      const panel = openPanel(), text = textOf(panel), old = copyOf(panel);
      if (!text || kept.has(text)) return;
      kept.add(text);
      // Tabs may share one panel element, whose earlier text must stay.
      const replaces = old && (textOf(old) === text || !kept.has(textOf(old)));
      lastAdded = reveal(copy(panel));
      if (replaces) old.replaceWith(lastAdded);
      else place?.after(lastAdded);
    },
  };
}
