// The data as a tree (topics hold stars, stars hold documents), and what the reader has chosen.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Large data is gzipped and in Base64. */
async function readData() {
  const text = byId("data").textContent;
  if (text.startsWith("{")) return JSON.parse(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

const data = await readData();

// The layout is a landscape, so on an upright screen it is turned.
const upright = byId("map").clientHeight > byId("map").clientWidth;
const [X, Y] = upright ? [1, 0] : [0, 1];

function readDisks(kind, table, parts) {
  return table.size.map((size, i) => {
    const [x, y, r] = [X, Y, 2].map((column) => table.disk[3 * i + column]);
    const children = parts.slice(table.starts[i], table.starts[i + 1]);
    const node = { kind, x, y, r, size, label: table.label[i], children, parent: null, found: 0 };
    children.forEach((child, rank) => {
      child.parent = node;
      child.rank = rank;
    });
    return node;
  });
}

const documents = data.documents.id.map((id, i) => ({
  kind: "document",
  x: data.documents.point[2 * i + X],
  y: data.documents.point[2 * i + Y],
  r: 0,
  id,
  title: data.documents.title[i] ?? "",
  text: data.documents.text[i] ?? "",
  similarity: data.documents.similarity[i],
  minute: data.timeline.minutes[i],
  parent: null,
  rank: 0,
  bar: -1,
  folded: null,
  matches: true,
  found: 0,
}));
const stars = readDisks("star", data.stars, documents);
const topics = readDisks("topic", data.topics, stars);
const root = { kind: "root", children: topics, parent: null, found: 0 };

topics.forEach((topic, i) => {
  topic.parent = root;
  topic.rank = i;
  topic.id = data.topics.id[i];
  topic.hue = data.topics.hue[i];
  topic.related = data.topics.related[i].map((other) => topics[other]);
});
stars.forEach((star, i) => {
  star.center = documents[data.stars.center[i]];
  // Satellites that lie in another topic than their center form an outpost of its star.
  star.outpost = star.center !== star.children[0];
  if (star.outpost && star.center) (star.center.parent.outposts ??= []).push(star);
  const radius = (0.24 * star.r) / Math.sqrt(star.children.length);
  for (const member of star.children) member.r = member === star.center ? 1.5 * radius : radius;
});

const state = {
  open: root,
  pointed: null, // under the pointer, or chosen with the arrow keys
  words: [],
  period: null, // the first and last chosen bars of the timeline
  theme: "light",
};

const filtering = () => state.words.length > 0 || state.period !== null;
const topicOf = (node) => (node.kind === "topic" ? node : topicOf(node.parent));
const openStar = () => [state.open, state.open.parent].find((node) => node?.kind === "star");
const shades = (node) => data.palettes[state.theme][topicOf(node).hue];
const within = (node, ancestor) => node === ancestor || (!!node && within(node.parent, ancestor));
const fold = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

function nameOf(node) {
  if (node.kind === "root") return "All topics";
  if (node.kind === "topic") return node.label || `Topic ${node.id}`;
  if (node.kind === "star") return node.label || nameOf(node.children[0]);
  return node.title || node.text || node.id;
}

/** Marks the documents that hold every word. One without text answers to its labels. */
function matchWords(query) {
  state.words = fold(query).split(/\s+/).filter(Boolean);
  const tests = wordTests();
  for (const item of documents) {
    item.matches = tests.every((test) => test.test((item.folded ??= fold(searchable(item)))));
  }
}

const wordTests = () => state.words.map((word) => new RegExp(wordPattern(word)));

/** A word in Latin letters matches from the start of a word; others match anywhere. */
function wordPattern(word) {
  return (/^[a-z0-9]/.test(word) ? "\\b" : "") + word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function searchable({ id, title, text, parent }) {
  return title || text ? `${id} ${title} ${text}` : `${id} ${parent.label} ${parent.parent.label}`;
}

/** Counts, at every level, the documents that match the words and lie in the period. */
function countFound() {
  const [first, last] = state.period ?? [];
  for (const node of [root, ...topics, ...stars]) node.found = 0;
  for (const item of documents) {
    item.found = +(item.matches && (!state.period || (item.bar >= first && item.bar <= last)));
    if (item.found) for (let node = item.parent; node; node = node.parent) node.found++;
  }
}
