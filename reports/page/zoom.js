// Sliding, zooming and panning, by mouse, touch and keyboard. All frames move together.

const KEY_STEP = 0.05; // of a frame
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, 0: 0 };

function setUpZoom(viewer) {
  const stage = viewer.querySelector(".stage");
  const [split, zoom] = ["split", "zoom"].map((name) => viewer.querySelector(`[name=${name}]`));
  const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
  const pointers = new Map();
  // The image's scale, and its corner in fractions of a frame.
  let [scale, x, y] = [1, 0, 0];
  let sliding = false;

  function pan(right, down) {
    x = clamp(x + right, 1 - scale, 0);
    y = clamp(y + down, 1 - scale, 0);
    viewer.style.setProperty("--view", `translate(${100 * x}%, ${100 * y}%) scale(${scale})`);
  }

  function zoomBy(wanted, [atX, atY] = [0.5, 0.5]) {
    const before = scale;
    zoom.value = scale = clamp(scale * wanted, Number(zoom.min), Number(zoom.max));
    stage.classList.toggle("zoomed", scale > 1);
    viewer.style.setProperty("--rendering", scale >= 2 ? "pixelated" : "auto");
    pan((atX - x) * (1 - scale / before), (atY - y) * (1 - scale / before));
  }

  function slideTo(fraction) {
    split.value = 100 * fraction;
    viewer.style.setProperty("--split", `${split.value}%`);
  }

  function place({ clientX, clientY }) {
    const box = stage.getBoundingClientRect();
    return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
  }

  function drag(from, to) {
    const [[fromX, fromY], [toX, toY], before] = [place(from), place(to), y];
    pan(toX - fromX, toY - fromY);
    // At the edge of the image, a swipe goes on to scroll the page.
    if (to.pointerType === "touch") scrollBy(0, (y - before - (toY - fromY)) * stage.clientHeight);
  }

  function pinch(from, to, other) {
    const distance = (one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
    if (distance(from)) zoomBy(distance(to) / distance(from), place(other));
  }

  stage.addEventListener("pointerdown", (event) => {
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    sliding = pointers.size === 1 && (scale === 1 || event.target.matches(".divider"));
  });
  stage.addEventListener("pointermove", (event) => {
    const from = pointers.get(event.pointerId);
    if (!from) return;
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (other) pinch(from, event, other);
    else if (sliding) slideTo(place(event)[0]);
    else drag(from, event);
  });
  for (const end of ["pointerup", "pointercancel"]) {
    stage.addEventListener(end, (event) => pointers.delete(event.pointerId));
  }
  stage.addEventListener("dblclick", (event) => zoomBy(scale > 1 ? 0 : 4, place(event)));
  stage.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // A pinch on a touchpad counts as Ctrl.
    event.preventDefault();
    zoomBy(Math.exp(-clamp(event.deltaY, -30, 30) / 100), place(event));
  }, { passive: false });

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [right, down] = (ARROW_KEYS[event.key] ?? [0, 0]).map((sign) => sign * KEY_STEP);
    if (event.key in ZOOM_KEYS) zoomBy(ZOOM_KEYS[event.key]);
    else if (event.target === stage && scale > 1 && (right || down)) pan(-2 * right, -2 * down);
    else if (right) slideTo(split.value / 100 + right);
    else return;
    event.preventDefault();
  }
  stage.addEventListener("keydown", onKey);
  split.addEventListener("keydown", onKey);
  split.addEventListener("input", () => slideTo(split.value / 100));
  zoom.addEventListener("input", () => zoomBy(zoom.value / scale));
}
