// A name in a table opens its entry of the glossary.

function setUpExplanations(card, glossary) {
  const entries = [...glossary.querySelectorAll("[data-term]")];
  // A method may have the name of a metric, so look first where such a name is expected.
  function entryFor(text, kind) {
    const found = entries.filter((entry) => entry.dataset.term === withoutArrow(text));
    return found.find((entry) => entry.closest(`.${kind}`)) ?? found[0];
  }

  for (const head of card.querySelectorAll("th")) {
    const entry = entryFor(head.textContent, "metrics");
    if (!entry) continue;
    const button = head.appendChild(explainer(entry, "help"));
    button.setAttribute("aria-label", "Explain this column");
    head.title = button.title;
  }
  for (const cell of card.querySelectorAll("tbody td:first-child")) {
    const name = cell.firstChild;
    const entry = name && entryFor(name.textContent, cell.matches(".block td") ? "words" : "methods");
    if (!entry) continue;
    cell.insertBefore(explainer(entry, "term"), name).append(name);
  }
}

function explainer(entry, className) {
  const button = Object.assign(document.createElement("button"), { className });
  button.title = entry.querySelector("dd").textContent.trim();
  button.setAttribute("aria-haspopup", "dialog");
  button.addEventListener("click", (event) => {
    event.stopPropagation(); // It would also sort the table.
    const dialog = document.querySelector("dialog");
    dialog.querySelector("dl").replaceChildren(entry.cloneNode(true));
    dialog.onclick = (click) => click.target === dialog && dialog.close();
    dialog.showModal();
  });
  return button;
}
