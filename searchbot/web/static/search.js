// Keyboard comforts on the page of results.
"use strict";

addEventListener("keydown", (event) => {
  if (event.key === "/" && !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input"))) {
    event.preventDefault();
    const box = document.querySelector("input[name=q]");
    box.focus();
    box.select();
  }
});

// Choosing a category value loads a new page. Whoever did it by keyboard goes on from the same value.
{
  const KEY = "searchbot-choice";
  const choices = [...document.querySelectorAll(".category a")];
  const nameOf = (choice) => `${choice.closest(".category").dataset.name}=${choice.querySelector("bdi").textContent}`;

  for (const choice of choices) {
    choice.addEventListener("click", (event) => {
      if (event.detail === 0) sessionStorage.setItem(KEY, nameOf(choice));
    });
  }

  const name = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  const last = name && choices.find((choice) => nameOf(choice) === name);
  if (last) {
    for (let fold = last; (fold = fold.parentElement.closest("details")); ) fold.open = true;
    last.focus();
  }
}
