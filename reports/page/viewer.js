// Two images of a pair under a slider, beside its sources and scores. Only those shown load.

function setUpViewer(viewer) {
  const data = JSON.parse(viewer.querySelector("script").textContent);
  const menus = ["pair", "left", "right"].map((name) => viewer.querySelector(`[name=${name}]`));
  const [pairMenu, ...sideMenus] = menus;
  const frames = [...viewer.querySelectorAll(".frame")];
  const table = viewer.querySelector(".scores");
  let latest;

  function choose() {
    const choices = Object.fromEntries(menus.map((menu) => [menu.name, menu.value]));
    changeView({ ...choices, section: "viewer" });
  }

  // The menus list the images in the order of the data: the sources, and then the methods.
  async function showPair() {
    const at = pairMenu.selectedIndex;
    const file = data.files[Math.floor(at / data.pairsPerFile)];
    const pair = (latest = dataOf(...file).then((pairs) => pairs?.[at % data.pairsPerFile]));
    const sides = sideMenus.map((menu) => menu.selectedIndex);
    const names = [...sideMenus[0].options].map((option) => option.label);
    frames.forEach((frame, i) => {
      const image = sides[i] ?? i - sides.length;
      const file = pair.then((known) => known?.images[image]);
      showImage(frame, `${at} ${image}`, names[image], file);
    });
    table.hidden = true;
    const known = await pair;
    if (pair !== latest || !known) return;
    frames.slice(sides.length).forEach((frame, i) => (frame.hidden = i >= known.sources));
    showScores(table, sides.map((side) => names[side]), sides.map((side) => known.scores[side]));
  }

  menus.forEach((menu) => menu.addEventListener("change", choose));
  for (const button of viewer.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => {
      const { selectedIndex, length } = pairMenu;
      pairMenu.selectedIndex = (selectedIndex + Number(button.dataset.step) + length) % length;
      choose();
    });
  }
  frames[0].firstElementChild.addEventListener("load", ({ target }) => {
    // A tall image is given black margins, or it would not fit on the screen.
    viewer.style.setProperty("--aspect", Math.max(1, target.naturalWidth / target.naturalHeight));
  });
  followView((view) => {
    menus.forEach((menu, i) => {
      const values = [...menu.options].map((option) => option.value);
      menu.value = chosen(view, menu.name, values, values[data.start[i]]);
    });
    if (!viewer.closest("[hidden]")) showPair();
  });
  setUpZoom(viewer);
}

// The old image goes at once, so that it never stands under the new name.
async function showImage(frame, key, name, file) {
  if (frame.dataset.key === key) return;
  const [image, label] = frame.children;
  const setState = (state, words) => {
    frame.dataset.state = state;
    frame.setAttribute("aria-busy", state === "loading");
    label.textContent = name + words;
  };
  const setMissing = () => {
    setState("missing", ": no image");
    delete frame.dataset.key; // The connection may be back the next time.
  };
  frame.dataset.key = key;
  image.alt = name;
  image.onload = image.onerror = null;
  image.removeAttribute("src");
  setState("loading", ": loading…");

  const address = await file.then((found) => found && addressOf(found));
  if (frame.dataset.key !== key) return;
  if (!address) return setMissing();
  image.onload = () => setState("shown", "");
  image.onerror = setMissing;
  image.src = address;
}

// Each side has its scores as they are printed, or none if it is a source or a failed result.
function showScores(table, names, scores) {
  names.forEach((name, i) => (table.tHead.rows[0].cells[i + 1].textContent = name));
  [...table.tBodies[0].rows].forEach((row, metric) => {
    const texts = scores.map((side) => side?.[metric] ?? "n/a");
    const merits = texts.map((text) => {
      const value = Number(text.replace("∞", "Infinity"));
      return { higher: value, lower: -value, zero: -Math.abs(value) }[row.dataset.direction];
    });
    texts.forEach((text, i) => {
      const content = document.createElement(merits[i] > merits[1 - i] ? "b" : "span");
      content.textContent = text;
      row.cells[i + 1].replaceChildren(content);
    });
  });
  table.hidden = false;
}
