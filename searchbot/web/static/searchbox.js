// Shows completions and the best pages under each <input data-searchbot>, here or on another site.
// The form works without it. Whatever came from a crawled page is only ever set as text.
"use strict";

{
  const PAUSE_MILLISECONDS = 80;
  const COMPLETIONS = 3;
  const [GAP, MARGIN, LEAST_WIDTH] = [6, 8, 480]; // pixels
  const api = new URL("../api/", document.currentScript.src);

  // The host's style sheet has no rules for elements of our own.
  function element(name, attributes, ...children) {
    const made = document.createElement(name === "a" ? name : `searchbot-${name}`);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.append(...children.filter(Boolean));
    return made;
  }

  function address(route, input, parameters) {
    const url = new URL(route, api);
    url.search = new URLSearchParams(new FormData(input.form)); // the form's filters bind suggestions too
    for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
    return url;
  }

  async function fetchPreview(input, signal) {
    const response = await fetch(address("preview", input, { q: input.value }), { signal });
    return response.ok ? response.json() : null;
  }

  const line = (name, ...children) => element(name, { dir: "auto" }, ...children);
  const linkOf = (hit) => hit.section?.url ?? hit.url;

  function pageOption(hit) {
    const parts = hit.snippet_parts.map(({ text, match }) => (match ? element("match", {}, text) : text));
    const title = line("title", hit.title || hit.url, hit.section && element("section", {}, ` › ${hit.section.title}`));
    if (hit.pinned) title.append(" ", element("pinned", {}, "Pinned"));
    return element("a", { href: linkOf(hit), "data-url": hit.url, tabindex: -1 }, title, " ", line("snippet", ...parts));
  }

  function optionsOf({ completions, query, hits }, typed) {
    const others = completions.filter((text) => text.toLowerCase() !== typed.toLowerCase()).slice(0, COMPLETIONS);
    const pages = hits.filter((hit) => /^(https?|file):\/\//i.test(linkOf(hit)));
    return [
      ...others.map((text) => element("completion", { "data-query": text }, text)),
      ...pages.map(pageOption),
      ...(hits.length ? [element("all", { "data-query": query }, `All results for “${query}”`)] : []),
    ];
  }

  function summaryOf({ hits, corrected }) {
    if (corrected) return `Showing results for “${corrected}”`;
    return hits.length ? "" : "No results";
  }

  // Under the input and inside the window. A phone's keyboard shrinks only the visual viewport.
  function place(panel, input) {
    const box = input.getBoundingClientRect();
    const room = document.documentElement.clientWidth - 2 * MARGIN;
    const width = Math.min(Math.max(box.width, LEAST_WIDTH), room);
    const start = box.left + width > room + MARGIN ? box.right - width : box.left;
    const left = Math.max(MARGIN, Math.min(start, room + MARGIN - width));
    const top = box.bottom + GAP;
    const height = Math.max(visualViewport.offsetTop + visualViewport.height - top - MARGIN, 120);
    for (const [name, value] of Object.entries({ left, top, width, height })) {
      panel.style.setProperty(`--searchbot-${name}`, `${value}px`);
    }
  }

  function enhance(input, number) {
    const list = element("list", { id: `searchbot-list-${number}`, role: "listbox", "aria-label": "Suggestions" });
    const summary = line("summary");
    // As a popover it lies above the page, where no container can clip, move or cover it.
    const about = { popover: "manual", role: "region", "aria-label": "Search suggestions" };
    const panel = element("panel", about, summary, list);
    const status = element("status", { role: "status" });
    (input.closest("dialog") ?? document.body).append(panel, status);
    const attributes = { role: "combobox", autocomplete: "off", "aria-autocomplete": "list", "aria-controls": list.id };
    for (const [name, value] of Object.entries(attributes)) input.setAttribute(name, value);
    input.form.acceptCharset = "utf-8";
    let typed, finished, position, timer, request;
    const isOpen = () => panel.matches(":popover-open");

    // Position -1 is what was typed.
    function moveTo(next) {
      position = next;
      [...list.children].forEach((option, n) => option.setAttribute("aria-selected", n === position));
      if (position < 0) return input.removeAttribute("aria-activedescendant");
      input.setAttribute("aria-activedescendant", list.children[position].id);
      list.children[position].scrollIntoView({ block: "nearest" });
    }

    function show(preview) {
      finished = preview?.query;
      const options = preview ? optionsOf(preview, typed) : [];
      options.forEach((option, n) => Object.assign(option, { id: `${list.id}-${n}`, role: "option" }));
      list.replaceChildren(...options);
      summary.textContent = preview ? summaryOf(preview) : "";
      status.textContent = summary.textContent || (preview ? `${options.length} suggestions` : "");
      if (preview) place(panel, input);
      panel.togglePopover(Boolean(preview));
      input.setAttribute("aria-expanded", options.length > 0);
      moveTo(-1);
    }

    function cancel() {
      clearTimeout(timer);
      request?.abort();
    }

    function close() {
      cancel();
      show(null);
    }

    function update() {
      typed = input.value;
      // One Latin letter begins too many words, but one Chinese character may be a word.
      if (/^\s*[\0-\u2e7f]?\s*$/.test(typed)) return close();
      cancel();
      moveTo(-1);
      const { signal } = (request = new AbortController());
      const ask = () => fetchPreview(input, signal).then(show, () => signal.aborted || show(null));
      timer = setTimeout(ask, PAUSE_MILLISECONDS);
    }

    input.addEventListener("input", update);
    input.addEventListener("keydown", (event) => {
      if (event.isComposing) return;
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!isOpen()) return step > 0 ? update() : undefined;
      if (event.key === "Enter" && list.children[position]?.href) {
        event.preventDefault();
        list.children[position].click();
      } else if (step || event.key === "Escape") {
        event.preventDefault();
        cancel();
        const stops = list.children.length + 1;
        if (step) moveTo(((position + 1 + step + stops) % stops) - 1);
        else close();
        input.value = list.children[position]?.dataset.query ?? typed;
      }
    });
    input.addEventListener("blur", close);
    panel.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would close the list first
    // A page that is opened from the list counts as a search for the finished query.
    for (const type of ["click", "auxclick"]) {
      list.addEventListener(type, (event) => {
        const url = event.button < 2 && event.target.closest("a")?.dataset.url;
        if (url) navigator.sendBeacon(address("opened", input, { q: finished, url, preview: true }));
      });
    }
    list.addEventListener("click", (event) => {
      const option = event.target.closest("[role=option]");
      if (!option) return;
      if (option.href) return setTimeout(close); // a section of this very page loads nothing new
      input.value = option.dataset.query;
      close();
      input.form.requestSubmit();
    });
    const follow = () => isOpen() && place(panel, input);
    addEventListener("scroll", follow, { capture: true, passive: true });
    visualViewport.addEventListener("resize", follow);
    close();
  }

  const start = () => document.querySelectorAll("form input[data-searchbot]").forEach(enhance);
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
}
