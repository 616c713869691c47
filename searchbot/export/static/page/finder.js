// Searches all parts of the index as one.
const finder = (() => {
  const { src, dataset } = document.currentScript;
  const UNSPACED = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー]"; // as in parts.py
  const PAGES_TO_CHECK = 10; // the first may match only another form: "configure" for "configurat"
  const missing = [];

  // Pagefind's fetch(). Each file of the index is a script, since a page on a disk may load nothing else.
  function load(address) {
    return new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.src = new URL(address.replace(/\?|$/, ".js$&"), src);
      script.onload = script.onerror = () => {
        script.remove();
        if (script.content !== undefined) {
          resolve(new Response(Uint8Array.from(atob(script.content), (byte) => byte.charCodeAt(0))));
        } else {
          missing.push(script.src);
          reject(new Error(`${script.src} is missing`));
        }
      };
      document.head.append(script);
    });
  }

  // One Pagefind knows one language, so each part has its own.
  const parts = Array.from({ length: Number(dataset.parts) }, (_, number) =>
    newPagefind(load).createInstance({ basePath: `${number}/`, noWorker: true }),
  );

  const encode = (text) =>
    encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  const decode = (text) => decodeURIComponent(text.slice(1));

  function termsOf(text) {
    const spaced = text.replace(/[“”„«»]/g, '"').replace(new RegExp(UNSPACED, "gu"), " $& ").trim();
    return new RegExp(`^${UNSPACED}{2,}$`, "u").test(text) ? `"${spaced}"` : spaced || null;
  }

  const lettersOf = (text) => text.normalize("NFD").replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();

  // For a word that it lacks, Pagefind takes the longest word that begins it: "man" for "mandelbrot".
  // In quotes it does not, but then it finds no longer words either.
  async function hasWord(part, word) {
    if ((await part.search(`"${word}"`)).results.length) return true;
    for (const result of (await part.search(word)).results.slice(0, PAGES_TO_CHECK)) {
      const { content, locations } = await result.data();
      const words = content.split(/\s+/);
      if (locations.some((location) => lettersOf(words[location] ?? "").includes(lettersOf(word)))) return true;
    }
    return false;
  }

  async function partsWith(terms) {
    const words = (terms ?? "").replaceAll('"', " ").split(/\s+/).filter(lettersOf);
    const checks = await Promise.all(parts.map((part) => Promise.all(words.map((word) => hasWord(part, word)))));
    return parts.filter((_, number) => checks[number].every(Boolean));
  }

  // Several values of one category mean any of them.
  function ask(chosen, terms, selections) {
    const filters = {};
    for (const [name, value] of selections) (filters[`c${encode(name)}`] ??= { any: [] }).any.push(`v${encode(value)}`);
    return Promise.all(chosen.map((part) => part.search(terms, { filters })));
  }

  function countsOf(answers) {
    const categories = new Map();
    for (const [key, values] of answers.flatMap((answer) => Object.entries(answer.filters))) {
      const counts = categories.get(decode(key)) ?? new Map();
      categories.set(decode(key), counts);
      for (const [value, count] of Object.entries(values)) {
        if (count) counts.set(decode(value), (counts.get(decode(value)) ?? 0) + count);
      }
    }
    return categories;
  }

  // The excerpt alternates between plain and matching text.
  async function hitOf(result) {
    const { meta, anchors, excerpt } = await result.data();
    const gap = new RegExp(`(?<=${UNSPACED}(?:</mark>)?) | (?=(?:<mark>)?${UNSPACED})`, "gu");
    const pieces = excerpt.replace(gap, "").replaceAll("</mark><mark>", "").split(/<\/?mark>/);
    const unescaped = pieces.map((piece) => piece.replaceAll("&lt;", "<").replaceAll("&gt;", ">"));
    return { title: meta.title, link: decode(anchors[0].id), excerpt: unescaped };
  }

  async function search(text, selections, wantedPage, pageSize) {
    await Promise.all(parts.map((part) => part.filters()));
    const terms = termsOf(text);
    const chosen = await partsWith(terms);
    const answers = await ask(chosen, terms, selections);
    const categories = countsOf(answers);
    for (const name of new Set(selections.map(([name]) => name))) {
      const others = await ask(chosen, terms, selections.filter(([other]) => other !== name));
      categories.set(name, countsOf(others).get(name) ?? new Map());
    }
    const results = answers.flatMap((answer) => answer.results).sort((a, b) => b.score - a.score);
    const lastPage = Math.max(1, Math.ceil(results.length / pageSize));
    const page = Math.min(wantedPage, lastPage);
    const hits = await Promise.all(results.slice((page - 1) * pageSize, page * pageSize).map(hitOf));
    if (missing.length) throw new Error(`${missing[0]} is missing`); // Pagefind would just find less
    return { total: results.length, hits, categories, page, lastPage };
  }

  return { search };
})();
