// Each part of the page is set up as soon as it has arrived.

function setUpBar(bar) {
  const menu = bar.querySelector("select");
  if (menu) {
    const datasets = [...menu.options].map((option) => option.value);
    menu.addEventListener("change", () => changeView({ dataset: menu.value, pair: null }));
    followView((view) => (menu.value = chosen(view, "dataset", datasets)));
  }
  for (const link of bar.querySelectorAll("a")) {
    const section = link.dataset.section;
    followView(() => (link.href = addressWith({ section })));
    link.addEventListener("click", () => setTimeout(scrollToSection, 0, section));
  }
}

function setUpPart(part) {
  const { dataset } = part.dataset;
  const menu = document.querySelector("[name=dataset]");
  followView(() => (part.hidden = Boolean(menu && dataset && menu.value !== dataset)));
  for (const card of part.querySelectorAll("[data-sort]")) {
    setUpSorting(card);
    setUpExplanations(card, dataset ? part : document);
  }
  part.querySelectorAll("[data-choice]").forEach(setUpTabs);
  part.querySelectorAll(".viewer").forEach(setUpViewer);
  setUpFiles(part);
  // After a reload or Back, the browser itself returns to where the reader was.
  const followedLink = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (followedLink && !scrollY) scrollToSection(currentView().get("section"));
}

// A row of buttons shows one of the panes after it.
function setUpTabs(tabs) {
  const { choice } = tabs.dataset;
  const section = tabs.closest("section");
  const buttons = [...tabs.querySelectorAll("button")];
  const panes = section.querySelectorAll(".pane");
  for (const button of buttons) {
    button.addEventListener("click", () => changeView({ [choice]: button.value, section: section.className }));
  }
  followView((view) => {
    const value = chosen(view, choice, buttons.map((button) => button.value));
    buttons.forEach((button, i) => {
      button.setAttribute("aria-pressed", button.value === value);
      panes[i].hidden = button.value !== value;
    });
  });
}

function scrollToSection(name) {
  const sections = [...document.querySelectorAll("article:not([hidden]) section")];
  const section = sections.find((each) => each.className === name);
  section?.scrollIntoView();
  section?.focus({ preventScroll: true });
}
