// Comforts on the page of results.
"use strict";

addEventListener("keydown", (event) => {
  if (event.key === "/" && !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input"))) {
    event.preventDefault();
    const box = document.querySelector("input[name=q]");
    box.focus();
    box.select();
  }
});

// Choosing a category value loads a new page. The visitor goes on from the same value, with its folds open.
{
  const KEY = "searchbot-last-choice";
  const nameOf = (choice) => `${choice.closest(".category").dataset.name}=${choice.querySelector("bdi").textContent}`;

  addEventListener("click", (event) => {
    const choice = event.target.closest(".category a");
    if (choice) sessionStorage.setItem(KEY, JSON.stringify({ name: nameOf(choice), byKeyboard: event.detail === 0 }));
  });

  const { name, byKeyboard } = JSON.parse(sessionStorage.getItem(KEY)) ?? {};
  sessionStorage.removeItem(KEY);
  const last = name && [...document.querySelectorAll(".category a")].find((choice) => nameOf(choice) === name);
  if (last) {
    for (let fold = last; (fold = fold.parentElement.closest("details")); ) fold.open = true;
    if (byKeyboard) last.focus();
  }
}

// Tells the server which result was opened. The link itself leads straight to the page.
for (const type of ["click", "auxclick"]) {
  addEventListener(type, (event) => {
    const hit = event.button < 2 && event.target.closest("[data-opened] :is(h2, .section) a")?.closest(".hit");
    if (hit) navigator.sendBeacon(`${hit.parentElement.dataset.opened}&url=${encodeURIComponent(hit.dataset.url)}`);
  });
}
