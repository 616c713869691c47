// Shows the search that the page's address asks for. Whatever came from a crawled page is only ever set as text.
(() => {
  const HITS_ON_A_PAGE = 10;
  const VALUES_IN_SIGHT = 8;
  const MOST_VALUES = 100;

  const asked = new URLSearchParams(location.search);
  const text = (asked.get("q") ?? "").trim();
  const wantedPage = Math.max(1, parseInt(asked.get("page")) || 1);
  const chosenValues = asked.getAll("value");
  const selections = asked.getAll("category").map((name, position) => [name, chosenValues[position] ?? ""]);
  const [form, outcome, heading, filters] = ["form", ".outcome", "h1", ".filters"].map((s) => document.querySelector(s));

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children.filter(Boolean));
    return made;
  }

  const parametersOf = (chosen) => chosen.flatMap(([name, value]) => [["category", name], ["value", value]]);
  const addressOf = (chosen, number) =>
    `?${new URLSearchParams([["q", text], ...parametersOf(chosen), ...(number ? [["page", number]] : [])])}`;
  const without = (name, value) => selections.filter((each) => each[0] !== name || each[1] !== value);

  function targetOf(link) {
    if (/^(https?|file):\/\//i.test(link)) return link;
    if (!/^[./]/.test(link)) return null;
    // A disk has no server to find a folder's index page.
    return location.protocol === "file:" && link.endsWith("/") ? `${link}index.html` : link;
  }

  function readable(link) {
    const address = link.replace(/^(\.*\/)+/, "");
    try {
      // Control and direction characters stay encoded, so that no address can pass for another.
      return decodeURI(address).replace(/\p{C}/gu, encodeURI);
    } catch {
      return address; // it is not UTF-8
    }
  }

  function hit({ title, link, excerpt }) {
    const href = targetOf(link);
    const snippet = excerpt.map((piece, position) => (position % 2 ? element("mark", {}, piece) : piece));
    return element(
      "li",
      { className: "hit" },
      element("h2", { dir: "auto" }, href ? element("a", { href }, title || link) : title || link),
      element("p", { className: "address" }, readable(link)),
      element("p", { className: "snippet", dir: "auto" }, ...snippet),
    );
  }

  function choice(name, [value, count]) {
    const others = without(name, value);
    const selected = others.length < selections.length;
    const link = element(
      "a",
      { href: addressOf(selected ? others : [...others, [name, value]]), ariaCurrent: selected ? "true" : null },
      element("bdi", {}, value),
      " ",
      element("span", { className: "count" }, count.toLocaleString("en")),
    );
    return element("li", {}, link);
  }

  function category([name, counts]) {
    const values = [...counts].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])).slice(0, MOST_VALUES);
    const choices = values.map((each) => choice(name, each));
    const folded = choices.splice(VALUES_IN_SIGHT);
    const more = [element("summary", {}, `${folded.length} more`), element("ul", {}, ...folded)];
    return element(
      "details",
      { className: "category", open: true },
      element("summary", {}, name),
      element("ul", {}, ...choices),
      folded.length && element("details", { className: "more" }, ...more),
    );
  }

  function chip([name, value]) {
    const label = [element("span", { className: "unseen" }, "Remove "), `${name}: ${value}`];
    return element("li", {}, element("a", { className: "chip", href: addressOf(without(name, value)) }, ...label));
  }

  function pager(page, lastPage) {
    return element(
      "nav",
      { className: "pages", ariaLabel: "Pages" },
      page > 1 && element("a", { href: addressOf(selections, page - 1) }, "Previous"),
      element("span", {}, `Page ${page} of ${lastPage.toLocaleString("en")}`),
      page < lastPage && element("a", { href: addressOf(selections, page + 1) }, "Next"),
    );
  }

  function show({ total, hits, categories, page, lastPage }) {
    heading.textContent = `${total ? total.toLocaleString("en") : "No"} result${total === 1 ? "" : "s"}`;
    if (text) heading.append(" ", element("span", {}, "for “", element("bdi", {}, text), "”"));
    const offered = [...categories].filter(([, counts]) => counts.size).sort((a, b) => a[0].localeCompare(b[0]));
    filters.firstElementChild.append(...offered.map(category));
    filters.firstElementChild.open = selections.length > 0;
    filters.hidden = !offered.length;
    if (selections.length) outcome.append(element("ul", { className: "chips" }, ...selections.map(chip)));
    if (hits.length) outcome.append(element("ol", { className: "hits" }, ...hits.map(hit)));
    if (!total) outcome.append(element("p", { className: "advice" }, "Try fewer or other words."));
    if (lastPage > 1) outcome.append(pager(page, lastPage));
  }

  function showFailure(error) {
    heading.textContent = "The search cannot run";
    const advice = "It needs all the files of its folder, and a browser with WebAssembly.";
    outcome.append(element("p", { className: "notice" }, `${advice} ${error.message}`));
  }

  form.elements.q.value = text;
  form.append(...parametersOf(selections).map(([name, value]) => element("input", { type: "hidden", name, value })));
  finder.search(text, selections, wantedPage, HITS_ON_A_PAGE).then(show, showFailure);
})();
