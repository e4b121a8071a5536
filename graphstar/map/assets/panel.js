// The side panel and the tooltip. Every string enters the page as a text node, never as markup.

const panel = byId("panel");
const tip = byId("tip");
const PAGE = 60;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

/** Text, with the words of the search marked. */
function marked(text) {
  if (!state.words.length) return [text];
  const pattern = new RegExp(`(${state.words.map(wordPattern).join("|")})`, "i");
  return text.split(pattern).map((part, i) => (i % 2 ? make("mark", {}, part) : part));
}

/** A document's text from just before the first word sought. */
function snippet({ text }) {
  const at = state.words.length ? text.search(new RegExp(wordPattern(state.words[0]), "i")) : 0;
  const start = at > 50 ? Math.max(text.lastIndexOf(" ", at - 25), at - 45) : 0;
  return (start ? "…" : "") + text.slice(start, start + 200).trim();
}

function formatDate(minute, parts = { dateStyle: "medium" }) {
  return new Date(minute * 60000).toLocaleString("en-GB", { timeZone: "UTC", ...parts });
}

function factsOf(node) {
  const facts = [];
  if (node.kind === "document") {
    const leads = node === node.parent.center;
    facts.push(leads ? "Center" : `Satellite, ${node.similarity.toFixed(2)} similar to its center`);
    if (node.minute !== null) facts.push(formatDate(node.minute));
    return facts.join(" · ");
  }
  if (node.kind === "topic") {
    const own = node.children.filter((star) => !star.outpost).length;
    const whole = node.children.reduce((sum, star) => sum + star.size, 0) === node.size;
    facts.push(
      `Topic ${node.id}`,
      counted(node.size, "document"),
      counted(own, "star") + (whole ? "" : " drawn"),
    );
  } else if (node.outpost) {
    facts.push(`${counted(node.size, "satellite")} of a star in another topic`);
  } else {
    const far = (node.outposts ?? []).reduce((sum, part) => sum + part.size, 0);
    facts.push(
      "Star",
      counted(node.size + far, "document") + (far ? `, ${number(far)} in other topics` : ""),
    );
  }
  if (filtering()) facts.push(`${number(node.found)} found`);
  return facts.join(" · ");
}

function row(node) {
  const name = make("span", { className: "name", dir: "auto" });
  let [detail, figure] = ["", ""];
  if (node.kind === "document") {
    name.append(...marked(node.title || snippet(node) || node.id));
    if (node.title && state.words.length) detail = snippet(node);
    else if (node.minute !== null) detail = formatDate(node.minute);
    if (!filtering() && node !== node.parent.center) figure = node.similarity.toFixed(2);
  } else {
    const [head, ...rest] = node.label ? node.label.split(", ") : [];
    name.append(...(head ? [make("b", {}, head), ["", ...rest].join(", ")] : [nameOf(node)]));
    if (node.kind === "star" && head) detail = nameOf(node.children[0]);
    figure = (filtering() ? `${number(node.found)} of ` : "") + number(node.size);
  }
  const swatch = make("i", { className: node.outpost ? "hollow" : "" });
  swatch.style.setProperty("--tint", shades(node).dot);
  const point = () => pointAt(node, false);
  const leave = () => pointAt(null);
  return make(
    "button",
    {
      className: `row ${node.kind}`,
      onclick: () => openNode(node),
      onpointerenter: point,
      onpointerleave: leave,
      onfocus: point,
      onblur: leave,
    },
    swatch,
    make("span", {}, name, detail && make("small", { dir: "auto" }, ...marked(detail))),
    figure && make("data", {}, figure),
  );
}

/** The first rows of a list, and a button for more. */
function rows(nodes, count) {
  const shown = nodes.slice(0, count).map(row);
  if (nodes.length <= count) return shown;
  const more = make("button", { className: "row more" }, `${number(nodes.length - count)} more…`);
  more.onclick = () => {
    const next = rows(nodes.slice(count), PAGE);
    more.replaceWith(...next);
    next[0].focus();
  };
  return [...shown, more];
}

function list(heading, nodes, count = PAGE) {
  return nodes.length ? [make("h3", {}, heading), ...rows(nodes, count)] : [];
}

const note = (text) => make("small", { className: "note" }, text);
const excerpt = ({ text }) =>
  text && make("p", { className: "excerpt", dir: "auto" }, ...marked(text));

function heading(node) {
  const trail = [];
  for (let step = node.parent; step; step = step.parent) {
    trail.unshift(make("button", { onclick: () => openNode(step) }, nameOf(step).slice(0, 80)));
  }
  const isDocument = node.kind === "document";
  const name = isDocument ? node.title || node.id : wrap(nameOf(node), 90, 1)[0];
  return [
    make("nav", { ariaLabel: "Path" }, ...trail),
    make("h2", { dir: "auto" }, ...marked(name)),
    make("small", {}, factsOf(node) + (isDocument && node.title ? ` · ${node.id}` : "")),
  ];
}

const foundDocuments = (node) =>
  node.children ? node.children.filter((child) => child.found).flatMap(foundDocuments) : node;

/** Where the matches lie, and then the matches: first those whose titles match. */
function foundIn(node) {
  const groups = node.children.filter((child) => child.found).sort((a, b) => b.found - a.found);
  if (!groups.length) return [note("No document here matches.")];
  const found = groups.flatMap(foundDocuments);
  const tests = wordTests();
  const inTitle = new Set(
    found.filter(({ title }) => tests.every((test) => test.test(fold(title)))),
  );
  const members = [...inTitle, ...found.filter((item) => !inTitle.has(item))];
  return [
    ...list(`Found in ${counted(groups.length, groups[0].kind)}`, groups, 5),
    ...list(counted(members.length, "document"), members),
  ];
}

const contents = {
  root() {
    if (!topics.length) return [note("There are no documents to draw.")];
    const fit =
      data.correlation === null ? "" : ` (rank correlation ${data.correlation.toFixed(2)})`;
    return [
      ...list("Topics, by documents", topics),
      note(
        `A disk’s area shows its documents, and nearer topics are more alike${fit}. Open a topic for its stars, and a star for its center and satellites.`,
      ),
      note("On the map, arrow keys choose, Enter opens and Escape goes back."),
    ];
  },
  topic: (topic) => [
    ...list(
      "Stars",
      topic.children.filter((star) => !star.outpost),
      12,
    ),
    ...list(
      "Satellites of stars in other topics",
      topic.children.filter((star) => star.outpost),
      3,
    ),
    ...list("Related topics", topic.related),
  ],
  star: (star) => [
    ...list("Center", star.center ? [star.center] : []),
    star.center?.title && excerpt({ text: wrap(star.center.text, 180, 1)[0] }),
    ...list(
      "Satellites, by similarity",
      star.children.filter((item) => item !== star.center),
    ),
    star.children.length < star.size &&
      note(`${number(star.size - star.children.length)} more are left out.`),
    ...list(
      "Satellites in other topics",
      (star.outposts ?? []).flatMap((part) => part.children),
      5,
    ),
  ],
  document: (item) => [
    excerpt(item),
    ...list(
      "In the same star",
      item.parent.children.filter((other) => other !== item),
      12,
    ),
  ],
};

function showPanel() {
  const node = state.open;
  const hadFocus = panel.contains(document.activeElement);
  const sought = filtering() && (node === root || node.kind === "topic");
  const parts = [
    ...(node === root ? [] : heading(node)),
    ...(sought ? foundIn(node) : contents[node.kind](node)),
  ];
  panel.replaceChildren(...parts.filter(Boolean));
  panel.scrollTop = 0;
  if (hadFocus) Object.assign(panel, { tabIndex: -1 }).focus();
}

function pointAt(node, withTip = true) {
  if (node === state.pointed && tip.hidden !== (withTip && !!node)) return;
  state.pointed = node;
  tip.hidden = !(node && withTip);
  if (!tip.hidden) {
    tip.replaceChildren(
      make("b", { dir: "auto" }, wrap(nameOf(node), 140, 1)[0]),
      make("small", {}, factsOf(node)),
    );
  }
  repaint();
}

function placeTip() {
  if (tip.hidden) return;
  const node = state.pointed;
  const reach = 10 + (node.children ? node.r * camera.scale : dotRadius(node));
  const above = screenY(node) - reach - tip.offsetHeight;
  const x = clamp(screenX(node) - tip.offsetWidth / 2, 6, camera.width - tip.offsetWidth - 6);
  const y = clamp(
    above > 0 ? above : screenY(node) + reach,
    6,
    camera.height - tip.offsetHeight - 6,
  );
  tip.style.transform = `translate(${x}px, ${y}px)`;
}
