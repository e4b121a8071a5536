// Draws the disks, spokes and dots. The larger a thing is on the screen, the more of it shows.

let frame = 0;

function repaint() {
  frame ||= requestAnimationFrame(() => {
    frame = 0;
    advance();
    paint();
    placeTip();
    if (camera.flight) repaint();
  });
}

/** Nodes fade if they hold nothing that is sought, or lie beside an open topic or star. */
function emphasis(node) {
  if (!node.found) return 0.28;
  if (state.open === root) return 1;
  if (!within(state.open, topicOf(node))) return 1 - 0.45 * openness(topicOf(state.open));
  const star = openStar();
  return star && node.kind === "star" && node !== star ? 1 - 0.4 * openness(star) : 1;
}

const dotRadius = (item) => Math.min(item.r * camera.scale, item === item.parent.center ? 11 : 6.5);

function circle(node, radius) {
  pen.beginPath();
  pen.arc(screenX(node), screenY(node), radius, 0, 2 * Math.PI);
}

function fill(node, radius, colour, alpha) {
  pen.fillStyle = colour;
  pen.globalAlpha = alpha;
  circle(node, radius);
  pen.fill();
}

function stroke(colour, width, alpha) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
  pen.stroke();
}

function spokes(center, satellites, alpha) {
  pen.beginPath();
  for (const item of satellites) {
    pen.moveTo(screenX(center), screenY(center));
    pen.lineTo(screenX(item), screenY(item));
  }
  stroke(shades(center).dot, 1, alpha);
}

function paintMembers(star) {
  const { dot, inside } = shades(star);
  const open = openness(star);
  if (open) fill(star, star.r * camera.scale, inside, open * emphasis(star));
  const spacing = (star.r * camera.scale) / Math.sqrt(star.children.length);
  // Dots stay faint while a label lies over them.
  const presence = clamp((spacing - 3) / 4, 0, 1) * (0.18 + 0.12 * openness(star.parent));
  const alpha = (presence + (1 - presence) * open) * emphasis(star);
  if (!alpha && !(filtering() && star.found)) return;
  if (alpha && !star.outpost) {
    const crowding = clamp(6 / Math.sqrt(star.children.length), 0.25, 1);
    spokes(star.center, star.children.slice(1, 400), 0.45 * alpha * crowding);
  }
  for (const item of star.children) {
    if (!onScreen(item)) continue;
    const radius = dotRadius(item);
    if (!filtering()) fill(item, radius, dot, alpha);
    else if (item.found) fill(item, Math.max(radius, root.found > 2000 ? 1 : 2), dot, 0.9);
    else if (alpha) fill(item, radius, dot, 0.25 * alpha);
    if (open && item === star.center) fill(item, 0.4 * radius, inside, open);
  }
}

function outline(node, width) {
  if (!node || node === root) return;
  circle(node, node.children ? node.r * camera.scale + width / 2 : dotRadius(node) + 3.5);
  stroke(node.children ? shades(node).dot : shades(node).ink, width, 1);
}

/** Joins the open star to its satellites in other topics, or an outpost to its center. */
function paintOutposts() {
  const star = openStar();
  if (!star?.center) return;
  const far = star.outpost ? star.children : (star.outposts ?? []).map((part) => part.children[0]);
  pen.setLineDash([2, 5]);
  spokes(star.center, far.slice(0, 12), 0.45);
  pen.setLineDash([]);
}

function paint() {
  pen.setTransform(canvas.width / camera.width, 0, 0, canvas.height / camera.height, 0, 0);
  pen.clearRect(0, 0, camera.width, camera.height);
  const seenTopics = topics.filter(onScreen);
  const seenStars = [];
  for (const topic of seenTopics) {
    const { disk, dot, star: ground } = shades(topic);
    const strength = emphasis(topic);
    const detail = (filtering() ? 0.45 : 0.75) + 0.25 * openness(topic);
    fill(topic, topic.r * camera.scale, disk, strength);
    if (state.theme === "dark" && topic.r * camera.scale > 5) stroke(dot, 1, 0.35 * strength);
    for (const star of topic.children.filter(onScreen)) {
      const radius = star.r * camera.scale;
      if (radius > 1)
        fill(star, radius, ground, detail * emphasis(star) * (star.outpost ? 0.55 : 1));
      seenStars.push(star);
    }
  }
  seenStars.forEach(paintMembers);
  paintOutposts();
  for (const node of new Set([openStar(), state.open])) outline(node, 1.5);
  outline(state.pointed, 2.5);
  paintLabels(seenTopics, seenStars.filter(labelRoom));
  document.body.dataset.drawn = seenTopics.length;
}
