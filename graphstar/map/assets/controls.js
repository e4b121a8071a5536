// The pointer and the keyboard.

const search = byId("search");
const pointers = new Map();
let dragged = 0;

function fingers() {
  const [a, b = a] = pointers.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) || 1 };
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  if (!pointers.size) dragged = 0;
  pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
};
canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
  if (!pointers.has(pointerId)) {
    const node = nodeAt(x, y);
    canvas.style.cursor = node ? "pointer" : "grab";
    return pointAt(node === state.open ? null : node);
  }
  const before = fingers();
  pointers.set(pointerId, { x, y });
  const after = fingers();
  const view = zoomed(after.spread / before.spread, after.x, after.y);
  view.x -= (after.x - before.x) / view.scale;
  view.y -= (after.y - before.y) / view.scale;
  dragged += Math.hypot(after.x - before.x, after.y - before.y);
  moveTo(view);
};
canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
canvas.onpointerleave = () => pointAt(null);
canvas.onclick = (event) => {
  if (dragged < 6) openNode(nodeAt(event.offsetX, event.offsetY) ?? root);
};
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    // A pinch on a touchpad arrives as a small turn of the wheel with Control held.
    const speed = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002;
    moveTo(zoomed(Math.exp(-event.deltaY * speed), event.offsetX, event.offsetY));
  },
  { passive: false },
);

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Points at the nearest part of the open node in a direction, or at first at its largest. */
function step([dx, dy]) {
  const parts = (state.open.children ?? state.open.parent.children).filter((part) => part.found);
  const from = [state.pointed, state.open].find((node) => parts.includes(node));
  const cost = (part) => {
    const [x, y] = [part.x - from.x, part.y - from.y];
    const ahead = x * dx + y * dy;
    return ahead > 0 ? ahead + 2 * Math.abs(x * dy - y * dx) - part.r : Infinity;
  };
  const next = from ? (leastBy(parts, cost) ?? from) : parts[0];
  if (!next) return;
  pointAt(next);
  if (!onScreen(next)) flyTo({ x: next.x, y: next.y, scale: camera.scale });
}

canvas.onkeydown = (event) => {
  if (event.key in DIRECTIONS) step(DIRECTIONS[event.key]);
  else if (event.key === "Enter" && state.pointed) openNode(state.pointed);
  else return;
  event.preventDefault();
};

panel.onkeydown = (event) => {
  const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!move) return;
  const buttons = [...panel.querySelectorAll(".row")];
  const at = buttons.indexOf(event.target) + move;
  (at < 0 ? search : buttons[at])?.focus();
  event.preventDefault();
};

search.oninput = () => {
  matchWords(search.value);
  if (state.open !== root) openNode(root);
  refresh();
};
search.onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "ArrowDown") panel.querySelector(".row")?.focus();
  else if (event.key === "Enter") panel.querySelector(".row.document")?.click();
  else if (event.key === "Escape" && !search.value) canvas.focus();
  else return;
  event.preventDefault();
};

/** Closes the open node; with none open, clears the search and the dates. */
function goBack() {
  const left = state.open;
  if (left === root) {
    search.value = "";
    state.period = null;
    return search.oninput();
  }
  openNode(left.parent);
  if (document.activeElement === canvas) pointAt(left);
}

const actions = {
  "+": (byId("zoom-in").onclick = () => flyTo(zoomed(1.8))),
  "-": (byId("zoom-out").onclick = () => flyTo(zoomed(1 / 1.8))),
  0: (byId("home").onclick = () => openNode(root)),
  t: (byId("theme").onclick = () => setTheme(state.theme === "light")),
  "=": () => actions["+"](),
  "/": () => search.select(),
  Escape: goBack,
};

document.onkeydown = (event) => {
  if (
    event.defaultPrevented ||
    event.target === search ||
    event.ctrlKey ||
    event.metaKey ||
    event.altKey
  )
    return;
  if (event.target === document.body && event.key in DIRECTIONS) {
    canvas.focus();
    canvas.onkeydown(event);
  } else if (Object.hasOwn(actions, event.key)) {
    event.preventDefault();
    actions[event.key]();
  }
};
