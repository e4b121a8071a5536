// Sets labels on the canvas: as large as their disks allow, and never one over another.

const pen = canvas.getContext("2d");
const FONTS = getComputedStyle(document.body).fontFamily;
const SMALLEST = 10.5;
const LEADING = 1.2;
const widths = new Map();
let taken = [];

/** A line of text with its width. Widths are measured once, at one size. */
function setLine(text, size, weight) {
  const key = weight + text;
  if (!widths.has(key)) {
    pen.font = `${weight} 13px ${FONTS}`;
    widths.set(key, pen.measureText(text).width / 13);
  }
  return { text, size, weight, width: widths.get(key) * size };
}

/** Text in at most `most` lines of about `length` characters; wide characters count double. */
function wrap(text, length, most) {
  const lines = [""];
  let used = 0;
  for (const word of text
    .slice(0, 200)
    .match(/\s*(?:[\u2e80-\ud7a3]|[^\s\u2e80-\ud7a3]{1,24})/gu) ?? []) {
    const size = /[\u2e80-\ud7a3]/.test(word) ? 2 : word.length;
    if (used && used + size > length) {
      if (lines.length === most) return lines.with(-1, `${lines.at(-1)}…`);
      lines.push("");
      used = 0;
    }
    lines[lines.length - 1] += used ? word : word.trim();
    used += size;
  }
  return lines;
}

/** Ways to set a label, best first: the first phrase in bold, over some of the others. */
function* wordings(label, radius, largest) {
  const [head, ...rest] = label.split(", ");
  const best = clamp(6.5 + radius * 0.16, SMALLEST, largest);
  const heads = [[head], wrap(head, Math.max(0.65 * head.length, 8), 3)];
  for (const size of new Set([best, Math.max(0.8 * best, SMALLEST), SMALLEST])) {
    for (let count = Math.min(rest.length, radius > 90 ? 3 : 2); count >= 0; count--) {
      const tail = rest
        .slice(0, count)
        .map((text) => setLine(text, Math.max(0.72 * size, 10), 450));
      for (const parts of heads) yield [...parts.map((text) => setLine(text, size, 650)), ...tail];
    }
  }
}

function boxOf(lines, x, y) {
  const width = Math.max(...lines.map((line) => line.width));
  const height = lines.reduce((sum, line) => sum + line.size * LEADING, 0);
  return { lines, x, y, width, height };
}

function isFree(box) {
  const meets = (other) =>
    2 * Math.abs(box.x - other.x) < box.width + other.width + 10 &&
    2 * Math.abs(box.y - other.y) < box.height + other.height + 4;
  const fits = (middle, size, room) => Math.abs(2 * middle - room) + size <= room;
  return (
    fits(box.x, box.width, camera.width) &&
    fits(box.y, box.height, camera.height) &&
    !taken.some(meets)
  );
}

function write(box, ink, halo, alpha) {
  taken.push(box);
  Object.assign(pen, {
    textAlign: "center",
    lineJoin: "round",
    lineWidth: 3.5,
    strokeStyle: halo,
    fillStyle: ink,
  });
  let top = box.y - box.height / 2;
  for (const { text, size, weight } of box.lines) {
    // Few distinct sizes keep the browser's cache of glyphs useful while zooming.
    pen.font = `${weight} ${Math.floor(2 * size) / 2}px ${FONTS}`;
    pen.globalAlpha = 0.7 * alpha;
    pen.strokeText(text, box.x, top + 0.95 * size);
    pen.globalAlpha = alpha;
    pen.fillText(text, box.x, top + 0.95 * size);
    top += size * LEADING;
  }
}

/** How wide a label may be as a last resort. The largest of their kind may reach far over the rim. */
function labelRoom(node) {
  const radius = node.r * camera.scale;
  if (node.rank < shortSide() / 16 && node.label && radius >= 7) return Math.max(110, 3.2 * radius);
  return radius >= 11 ? 3.2 * radius : 0;
}

/** Names a topic or a star in its disk. */
function labelDisk(node, alpha) {
  const radius = node.r * camera.scale;
  if (alpha < 0.05 || !labelRoom(node)) return;
  const { ink, disk, dot, star } = shades(node);
  const isTopic = node.kind === "topic";
  const choices =
    isTopic || node.label
      ? wordings(nameOf(node), radius, isTopic ? 30 : 19)
      : titles(node, radius);
  for (const lines of choices) {
    const box = boxOf(lines, screenX(node), screenY(node));
    const last =
      lines[0].size === SMALLEST && lines.at(-1).weight > 500 && box.width < labelRoom(node);
    if ((last || Math.hypot(box.width, box.height) <= 1.94 * radius) && isFree(box)) {
      // Among a crowd of stars, a ring shows which one the words belong to.
      circle(node, radius);
      if (!isTopic && radius < 40) stroke(dot, 1, 0.4 * alpha);
      return write(box, ink, isTopic ? disk : star, alpha);
    }
  }
}

/** A star with no label goes by its first document, if there is room for a useful part of that. */
function titles(star, radius) {
  if (radius < 36) return [];
  return [4, 3, 2].map((most) =>
    wrap(nameOf(star), radius / 4.2, most).map((text) => setLine(text, 11, 450)),
  );
}

/** Names a document below or above its dot. */
function labelDocument(item, alpha) {
  const leads = item === item.parent.center || item === state.open;
  const length = clamp(
    (item.parent.r * camera.scale) / Math.sqrt(item.parent.children.length) / 3.4,
    18,
    34,
  );
  const lines = wrap(nameOf(item), length, leads || length > 20 ? 3 : 2).map((text) =>
    setLine(text, leads ? 13 : 11.5, leads ? 650 : 450),
  );
  const box = boxOf(lines, screenX(item), 0);
  for (const side of [1, -1]) {
    box.y = screenY(item) + side * (dotRadius(item) + 6 + box.height / 2);
    if (isFree(box)) return write(box, shades(item).ink, shades(item).inside, alpha);
  }
}

function paintLabels(seenTopics, seenStars) {
  const { offsetLeft, offsetTop, offsetWidth: width, offsetHeight: height } = byId("tools");
  taken = [{ x: offsetLeft + width / 2, y: offsetTop + height / 2, width, height }];
  for (const star of seenStars.filter((star) => openness(star) > 0.5)) {
    const members = star.children.filter((item) => item.found && onScreen(item)).slice(0, 150);
    if (members.includes(state.open)) labelDocument(state.open, 1);
    members.forEach((item, i) => {
      if (item !== state.open) labelDocument(item, openness(star) * emphasis(star));
      // The first label may cover dots; after it they are kept clear, where there are few.
      if (i > 0 || star.children.length > 40) return;
      for (const dot of members)
        taken.push({ x: screenX(dot), y: screenY(dot), width: 4, height: 8 });
    });
  }
  for (const star of seenStars) {
    if (star.found) labelDisk(star, openness(star.parent) * (1 - openness(star)) * emphasis(star));
  }
  for (const topic of seenTopics) labelDisk(topic, (1 - openness(topic)) * emphasis(topic));
}
