// Which part of the map is on the screen.

const canvas = byId("map");
const camera = { x: 0, y: 0, scale: 1, whole: 1, width: 1, height: 1, flight: null };
const FLIGHT_MS = 520;

const screenX = (node) => (node.x - camera.x) * camera.scale + camera.width / 2;
const screenY = (node) => (node.y - camera.y) * camera.scale + camera.height / 2;
const shortSide = () => Math.min(camera.width, camera.height);

function onScreen(node) {
  const reach = node.r * camera.scale;
  return (
    Math.abs(node.x - camera.x) * camera.scale < camera.width / 2 + reach &&
    Math.abs(node.y - camera.y) * camera.scale < camera.height / 2 + reach
  );
}

const bounds = ["x", "y"].map((axis) => ({
  low: Math.min(-1, ...topics.map((topic) => topic[axis] - topic.r)),
  high: Math.max(1, ...topics.map((topic) => topic[axis] + topic.r)),
}));

/** The view that frames a node. A document is shown in its star. */
function viewOf(node) {
  if (node.kind === "document") return viewOf(node.parent);
  if (node === root) {
    const [x, y] = bounds.map(({ low, high }) => (low + high) / 2);
    const [wide, tall] = bounds.map(({ low, high }) => high - low);
    const room = topics.length < 3 ? 0.7 : 0.96;
    return { x, y, scale: room * Math.min(camera.width / wide, camera.height / tall) };
  }
  const share = node.kind === "topic" ? 0.46 : clamp(0.2 + 0.06 * Math.sqrt(node.size), 0, 0.44);
  const scale = (share * shortSide()) / node.r;
  const least = node.kind === "star" ? 1.15 * viewOf(node.parent).scale : 0;
  return { x: node.x, y: node.y, scale: Math.max(scale, least) };
}

function flyTo(view) {
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const { x, y, scale } = camera;
  camera.flight = { from: { x, y, scale }, to: view, start: still ? -Infinity : performance.now() };
  repaint();
}

/** Moves the camera along its flight, so that one point of the map stays still on the screen. */
function advance() {
  if (!camera.flight) return;
  const { from, to, start } = camera.flight;
  const time = clamp((performance.now() - start) / FLIGHT_MS, 0, 1);
  const eased = time * time * (3 - 2 * time);
  camera.scale = from.scale * (to.scale / from.scale) ** eased;
  const change = 1 / to.scale - 1 / from.scale;
  const along =
    Math.abs(change * to.scale) < 0.01 ? eased : (1 / camera.scale - 1 / from.scale) / change;
  camera.x = from.x + (to.x - from.x) * along;
  camera.y = from.y + (to.y - from.y) * along;
  if (time === 1) camera.flight = null;
}

/** The view after zooming about a point of the screen. */
function zoomed(factor, x = camera.width / 2, y = camera.height / 2) {
  const whole = viewOf(root).scale;
  const scale = clamp(camera.scale * factor, 0.6 * whole, Math.max(4 * whole, 2 * shortSide()));
  const shift = 1 / camera.scale - 1 / scale;
  return {
    x: camera.x + (x - camera.width / 2) * shift,
    y: camera.y + (y - camera.height / 2) * shift,
    scale,
  };
}

function moveTo({ x, y, scale }) {
  camera.x = clamp(x, bounds[0].low, bounds[0].high);
  camera.y = clamp(y, bounds[1].low, bounds[1].high);
  camera.scale = scale;
  camera.flight = null;
  repaint();
}

/** How far a disk shows its parts instead of its label, from 0 to 1. */
function openness(node) {
  const size = (node.r * camera.scale) / shortSide();
  const chosen = within(state.open, node);
  if (node.kind === "topic") {
    // Even the largest topic stays closed while the whole map is in view.
    const start = chosen ? 0.2 : Math.max(0.3, (1.1 * node.r * camera.whole) / shortSide());
    return clamp((size - start) / 0.04, 0, 1);
  }
  // Unless chosen, a star opens only when its documents have room for their titles.
  const start = chosen ? 0.15 : Math.max(0.2, (50 * Math.sqrt(node.children.length)) / shortSide());
  return size > start ? openness(node.parent) * Math.min((size - start) / 0.01, 1) : 0;
}

/** The innermost node under a point of the screen, among those that are open to view. */
function nodeAt(x, y) {
  const gap = (node) => Math.hypot(screenX(node) - x, screenY(node) - y) - node.r * camera.scale;
  let found = null;
  for (let node = root; node.children && (node === root || openness(node) > 0.5);) {
    const nearest = leastBy(node.children, gap);
    if (!nearest || gap(nearest) > (nearest.kind === "document" ? 12 : 3)) break;
    found = node = nearest;
  }
  return found;
}

function leastBy(items, cost) {
  let [best, least] = [null, Infinity];
  for (const item of items) {
    const value = cost(item);
    if (value < least) [best, least] = [item, value];
  }
  return best;
}
