// How many seconds the page has kept its size. The first call starts the watch, which costs less here than from outside.
() => {
  // Sizes, not mutations: a clock or a carousel changes for ever, and adds nothing.
  const sizes = (root) => {
    const elements = [...root.querySelectorAll("*")];
    const inner = elements.flatMap((element) => (element.shadowRoot ? sizes(element.shadowRoot) : []));
    return [(root.documentElement ?? root).textContent?.length, elements.length, ...inner];
  };
  const watch = () => {
    let last, changed;
    const look = () => {
      const size = document.readyState === "loading" ? null : sizes(document).join();
      if (size === null || size !== last) [last, changed] = [size, performance.now()];
      return size === null ? 0 : (performance.now() - changed) / 1000;
    };
    setInterval(look, 50);
    return look;
  };
  return (window[Symbol.for("searchbot.quiet")] ??= watch())();
}
