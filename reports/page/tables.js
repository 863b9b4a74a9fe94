// Sorting. The address holds a column's name, after a minus sign if the worst is on top.

function setUpSorting(card) {
  const choice = card.dataset.sort;
  const heads = [...card.querySelectorAll("th")];
  const fullHead = (head) => head.dataset.name ?? head.textContent; // with the head above it
  const names = heads.map((head) => withoutArrow(fullHead(head)));
  const blocks = [...card.querySelectorAll("tbody")].map((body) => ({
    body,
    rows: [...body.querySelectorAll("tr:not(.block)")],
  }));
  heads.forEach((head, i) => {
    const button = document.createElement("button");
    button.append(...head.childNodes);
    head.append(button);
    head.addEventListener("click", () => {
      const again = currentView().get(choice) === names[i];
      const section = card.closest("section").className;
      changeView({ [choice]: again ? `-${names[i]}` : names[i], section });
    });
  });

  let shown = null;
  followView((view) => {
    if (view.get(choice) === shown) return;
    shown = view.get(choice);
    const head = heads.find((_, i) => [names[i], `-${names[i]}`].includes(shown));
    heads.forEach((each) => each.removeAttribute("aria-sort"));
    const bestFirst = names.includes(shown);
    const descending = head && fullHead(head).includes("↑") === bestFirst;
    head?.setAttribute("aria-sort", descending ? "descending" : "ascending");
    // Rows stay within their block, so controls never mix with ranked methods.
    for (const { body, rows } of blocks) {
      body.append(...(head ? [...rows].sort(rowOrder(head, descending ? -1 : 1)) : rows));
    }
  });
}

// Cells without a value stay at the bottom.
function rowOrder(head, sign) {
  const text = (row) => row.cells[head.cellIndex].textContent;
  if (!head.matches(".number")) {
    return (a, b) => sign * text(a).localeCompare(text(b), undefined, { numeric: true });
  }
  const number = (row) => {
    const value = Number(row.cells[head.cellIndex].dataset.value?.replace("inf", "Infinity"));
    return head.textContent.endsWith("→0") ? Math.abs(value) : value;
  };
  return (...rows) => {
    const [a, b] = rows.map(number);
    return Number.isNaN(a) - Number.isNaN(b) || sign * ((a > b) - (a < b));
  };
}

function withoutArrow(head) {
  return head.replace(/ (↑|↓|→0)$/, "");
}
