"use strict";

// A row of buttons shows one of the panes beside it.
function setUpTabs(holder) {
  const buttons = holder.querySelectorAll(":scope > .tabs > button");
  const panes = holder.querySelectorAll(":scope > .pane");
  const show = (chosen) => {
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", i === chosen));
    panes.forEach((pane, i) => (pane.hidden = i !== chosen));
  };
  buttons.forEach((button, i) => button.addEventListener("click", () => show(i)));
  show(0);
}

// Rows are sorted within their block, so controls never mix with ranked methods. The first
// click puts the best on top, and cells without a value stay at the bottom.
function sortBy(head) {
  const table = head.closest("table");
  const label = head.textContent;
  const first = label.endsWith("↑") ? "descending" : "ascending";
  const other = first === "ascending" ? "descending" : "ascending";
  const order = head.getAttribute("aria-sort") === first ? other : first;
  table.querySelectorAll("th").forEach((each) => each.removeAttribute("aria-sort"));
  head.setAttribute("aria-sort", order);

  const numeric = head.classList.contains("number");
  const key = (row) => {
    const cell = row.cells[head.cellIndex];
    if (!numeric) return cell.textContent;
    const value = Number(cell.dataset.value?.replace("inf", "Infinity"));
    return label.endsWith("→0") ? Math.abs(value) : value;
  };
  const sign = order === "ascending" ? 1 : -1;
  const compare = (a, b) => {
    if (!numeric) return sign * a.localeCompare(b, undefined, { numeric: true });
    return Number.isNaN(a) - Number.isNaN(b) || sign * ((a > b) - (a < b));
  };
  for (const block of table.tBodies) {
    const rows = [...block.querySelectorAll("tr:not(.block)")];
    block.append(...rows.sort((a, b) => compare(key(a), key(b))));
  }
}

document.querySelectorAll("[data-switch]").forEach(setUpTabs);
for (const head of document.querySelectorAll(".table th")) {
  const button = document.createElement("button");
  button.append(...head.childNodes);
  head.append(button);
  head.addEventListener("click", () => sortBy(head));
}
