
// Two images of a pair under a slider, beside its sources and scores. Only those four load.
function setUpViewer(viewer) {
  const data = JSON.parse(viewer.querySelector("script").textContent);
  const bytes = atob(data.scores);
  const names = [...data.sources, ...data.methods];
  const input = (name) => viewer.querySelector(`[name=${name}]`);
  const [pair, left, right, split, zoom] = ["pair", "left", "right", "split", "zoom"].map(input);
  const stage = viewer.querySelector(".stage");
  const frames = [...viewer.querySelectorAll(".frame")];
  // The image's scale, and its corner in fractions of a frame, so that all frames share it.
  const view = { scale: 1, x: 0, y: 0 };
  const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

  function score(metric, image) {
    const method = image - data.sources.length;
    if (method < 0) return NaN;
    const at = 8 * ((metric * data.pairs.length + pair.selectedIndex) * data.methods.length + method);
    const eight = Uint8Array.from(bytes.slice(at, at + 8), (char) => char.charCodeAt(0));
    return new DataView(eight.buffer).getFloat64(0, true);
  }

  function addCell(row, tag, text, bold) {
    const cell = row.appendChild(document.createElement(tag));
    if (cell.cellIndex) cell.className = "number";
    (bold ? cell.appendChild(document.createElement("b")) : cell).textContent = text;
  }

  function showScores(sides) {
    const table = viewer.querySelector(".scores");
    table.tHead.replaceChildren();
    table.tBodies[0].replaceChildren();
    const heads = table.tHead.insertRow();
    ["This pair", ...sides.map((side) => names[side])].forEach((text) => addCell(heads, "th", text));
    data.metrics.forEach(({ head, direction, digits }, metric) => {
      const printed = sides.map((side) => score(metric, side).toFixed(digits));
      const merits = printed.map(Number).map((x) => ({ higher: x, lower: -x, zero: -Math.abs(x) })[direction]);
      const row = table.tBodies[0].insertRow();
      addCell(row, "td", head);
      printed.forEach((text, i) => {
        addCell(row, "td", text.replace("NaN", "n/a").replace("Infinity", "∞"), merits[i] > merits[1 - i]);
      });
    });
  }

  function showPair() {
    const sides = [left.selectedIndex, right.selectedIndex];
    [...sides, 0, 1].forEach((shown, i) => {
      const address = data.images[shown][pair.selectedIndex];
      const [image, label] = frames[i].children;
      frames[i].classList.toggle("missing", !address);
      label.textContent = image.alt = names[shown];
      if (address) image.src = address;
    });
    showScores(sides);
  }

  function showView() {
    view.x = clamp(view.x, 1 - view.scale, 0);
    view.y = clamp(view.y, 1 - view.scale, 0);
    zoom.value = view.scale;
    stage.classList.toggle("zoomed", view.scale > 1);
    viewer.style.setProperty("--view", `translate(${100 * view.x}%, ${100 * view.y}%) scale(${view.scale})`);
    viewer.style.setProperty("--rendering", view.scale >= 2 ? "pixelated" : "auto");
    viewer.style.setProperty("--split", `${split.value}%`);
  }

  function zoomTo(scale, [x, y]) {
    const factor = clamp(scale, Number(zoom.min), Number(zoom.max)) / view.scale;
    view.x = x - (x - view.x) * factor;
    view.y = y - (y - view.y) * factor;
    view.scale *= factor;
    showView();
  }

  function pointer(event) {
    const box = stage.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  }

  stage.addEventListener("pointerdown", (down) => {
    const sliding = view.scale <= 1 || down.target.matches(".divider");
    const [startX, startY] = pointer(down);
    const start = { ...view };
    stage.setPointerCapture(down.pointerId);
    stage.onpointermove = (move) => {
      const [x, y] = pointer(move);
      if (sliding) split.value = 100 * x;
      else Object.assign(view, { x: start.x + x - startX, y: start.y + y - startY });
      showView();
    };
  });
  stage.addEventListener("lostpointercapture", () => (stage.onpointermove = null));
  stage.addEventListener("dblclick", (event) => zoomTo(view.scale > 1 ? 1 : 4, pointer(event)));
  stage.addEventListener("wheel", (event) => {
    if (view.scale <= 1 && event.deltaY >= 0) return; // fully out: let the page scroll on
    event.preventDefault();
    zoomTo(view.scale * Math.exp(-event.deltaY / 400), pointer(event));
  }, { passive: false });
  zoom.addEventListener("input", () => zoomTo(Number(zoom.value), [0.5, 0.5]));
  split.addEventListener("input", showView);

  for (const [name, step] of [["previous", -1], ["next", 1]]) {
    input(name).addEventListener("click", () => {
      pair.selectedIndex = (pair.selectedIndex + step + pair.length) % pair.length;
      showPair();
    });
  }
  for (const frame of frames) {
    const image = frame.firstElementChild;
    image.addEventListener("error", () => frame.classList.add("missing"));
    image.addEventListener("load", () => {
      // A tall image is given black margins, or it would not fit on the screen.
      viewer.style.setProperty("--aspect", Math.max(1, image.naturalWidth / image.naturalHeight));
    });
  }
  for (const [select, options, first] of [[pair, data.pairs, 0], [left, names, data.start[0]], [right, names, data.start[1]]]) {
    select.append(...options.map((text) => new Option(text)));
    select.selectedIndex = first;
    select.addEventListener("change", showPair);
  }
  showPair();
  showView();
}

document.querySelectorAll(".viewer").forEach(setUpViewer);
