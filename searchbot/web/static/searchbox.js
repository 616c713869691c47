// Adds completions to each <input data-searchbot>, here or on another site. The form works without them.
"use strict";

{
  const PAUSE_MILLISECONDS = 80;
  const endpoint = new URL("../api/complete", document.currentScript.src);

  async function fetchCompletions(input, signal) {
    const url = new URL(endpoint);
    url.search = new URLSearchParams(new FormData(input.form)); // the form's filters bind completions too
    url.searchParams.set("q", input.value);
    const response = await fetch(url, { signal });
    return response.ok ? (await response.json()).completions : [];
  }

  function enhance(input, number) {
    const list = document.createElement("ul");
    Object.assign(list, { id: `searchbot-completions-${number}`, className: "searchbot-completions", hidden: true });
    list.setAttribute("role", "listbox");
    list.setAttribute("aria-label", "Completions");
    input.after(list);
    const attributes = { role: "combobox", autocomplete: "off", "aria-autocomplete": "list", "aria-controls": list.id };
    for (const [name, value] of Object.entries(attributes)) input.setAttribute(name, value);
    let typed, position, timer, request;

    // Position -1 is what was typed.
    function moveTo(next) {
      position = next;
      [...list.children].forEach((option, n) => option.setAttribute("aria-selected", n === position));
      if (position < 0) input.removeAttribute("aria-activedescendant");
      else input.setAttribute("aria-activedescendant", list.children[position].id);
    }

    function show(completions) {
      list.replaceChildren();
      for (const [n, text] of completions.entries()) {
        const option = Object.assign(document.createElement("li"), { id: `${list.id}-${n}`, textContent: text });
        option.setAttribute("role", "option");
        list.append(option);
      }
      list.hidden = !completions.length;
      input.setAttribute("aria-expanded", !list.hidden);
      moveTo(-1);
    }

    function cancel() {
      clearTimeout(timer);
      request?.abort();
    }

    function close() {
      cancel();
      show([]);
    }

    input.addEventListener("input", () => {
      typed = input.value;
      if (!typed.trim()) return close();
      cancel();
      const { signal } = (request = new AbortController());
      const ask = () => fetchCompletions(input, signal).then(show, () => signal.aborted || show([]));
      timer = setTimeout(ask, PAUSE_MILLISECONDS);
    });
    input.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (list.hidden || event.isComposing || !(step || event.key === "Escape")) return;
      event.preventDefault();
      cancel();
      const stops = list.children.length + 1;
      if (step) moveTo(((position + 1 + step + stops) % stops) - 1);
      else close();
      input.value = list.children[position]?.textContent ?? typed;
    });
    input.addEventListener("blur", close);
    list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would close the list first
    list.addEventListener("click", (event) => {
      if (event.target === list) return;
      input.value = event.target.textContent;
      close();
      input.form.requestSubmit();
    });
    close();
  }

  document.querySelectorAll("form input[data-searchbot]").forEach(enhance);
}
