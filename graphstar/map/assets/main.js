// Keeps the map, the panel and the timeline in step.

function refresh() {
  countFound();
  showPanel();
  showTimeline();
  repaint();
}

function openNode(node) {
  state.open = node;
  pointAt(null);
  refresh();
  flyTo(viewOf(node));
}

function setTheme(dark) {
  document.documentElement.dataset.theme = state.theme = dark ? "dark" : "light";
  refresh();
}

function resize() {
  camera.width = Math.max(canvas.clientWidth, 1);
  camera.height = Math.max(canvas.clientHeight, 1);
  canvas.width = Math.round(camera.width * devicePixelRatio);
  canvas.height = Math.round(camera.height * devicePixelRatio);
  camera.whole = viewOf(root).scale;
  moveTo(viewOf(state.open));
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => setTheme(prefersDark.matches);
new ResizeObserver(resize).observe(canvas);
resize();
setTheme(prefersDark.matches);
