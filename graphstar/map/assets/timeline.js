// Documents by date. The bars follow what is open and sought; choosing some narrows the map.

const edges = data.timeline.edges;
const bars = edges.slice(1).map(() => make("div", {}, make("i", {})));
const strip = byId("bars");
let anchor = 0;

for (const item of documents) {
  item.bar = item.minute === null ? -1 : edges.findLastIndex((edge) => edge <= item.minute);
}

/** A moment, written as precisely as the bars are cut. */
function formatEdge(minute) {
  const days = (edges[1] - edges[0]) / 1440;
  if (days < 1) return formatDate(minute, { dateStyle: "medium", timeStyle: "short" });
  if (days < 28) return formatDate(minute);
  return formatDate(minute, days < 365 ? { month: "short", year: "numeric" } : { year: "numeric" });
}

function formatPeriod(first, last) {
  return [...new Set([formatEdge(edges[first]), formatEdge(edges[last + 1] - 1)])].join(" – ");
}

function showTimeline() {
  if (!bars.length) return;
  const scope = state.open.children ? state.open : state.open.parent;
  const counts = bars.map(() => 0);
  for (const item of documents) {
    if (item.bar >= 0 && item.matches && within(item, scope)) counts[item.bar]++;
  }
  const peak = Math.max(...counts);
  const [first, last] = state.period ?? [];
  bars.forEach((bar, i) => {
    bar.className = i >= first && i <= last ? "chosen" : "";
    bar.firstChild.style.height = counts[i] ? `max(2px, ${(100 * counts[i]) / peak}%)` : 0;
    bar.title = `${formatPeriod(i, i)}: ${counted(counts[i], "document")}`;
  });
  strip.className = state.period ? "narrowed" : "";
  strip.style.setProperty("--accent", scope === root ? "" : shades(scope).dot);
  byId("period").disabled = !state.period;
  byId("period").textContent = state.period
    ? `${formatPeriod(first, last)}  ×`
    : "Drag to choose dates";
}

function choosePeriod(bar, extend) {
  if (!extend) anchor = bar;
  const period = bar === null ? null : [Math.min(anchor, bar), Math.max(anchor, bar)];
  if (`${period}` === `${state.period}`) return;
  state.period = period;
  refresh();
}

function barAt({ clientX }) {
  const { left, width } = strip.getBoundingClientRect();
  return clamp(Math.floor(((clientX - left) / width) * bars.length), 0, bars.length - 1);
}

strip.onpointerdown = (event) => {
  strip.setPointerCapture(event.pointerId);
  choosePeriod(barAt(event), event.shiftKey);
};
strip.onpointermove = (event) => {
  if (strip.hasPointerCapture(event.pointerId)) choosePeriod(barAt(event), true);
};
strip.onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) {
    const moving = state.period?.find((bar) => bar !== anchor) ?? anchor;
    const next = state.period ? moving + step : step > 0 ? 0 : bars.length - 1;
    choosePeriod(clamp(next, 0, bars.length - 1), event.shiftKey && state.period);
  } else if (event.key === "Escape" && state.period) {
    choosePeriod(null);
  } else {
    return;
  }
  event.preventDefault();
};
byId("period").onclick = () => choosePeriod(null);

if (bars.length) {
  strip.append(...bars);
  byId("first").textContent = formatEdge(edges[0]);
  byId("last").textContent = formatEdge(edges.at(-1) - 1);
  byId("timeline").hidden = false;
}
