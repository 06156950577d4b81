// Keeps the rows of a list that holds only those in view, as they are scrolled past.

const MOST_PROBES = 300;
const DRAWING_TRIES = 12;

// For each such list: the pane that scrolls it, and its rows so far.
const recycled = new Map();
// Some of each pane's texts. If they go once they are out of view, their list recycles its rows.
const probes = new Map();

// After a click or a key, the list may be another one.
for (const type of ["click", "keydown", "input"]) {
  addEventListener(type, (event) => event.isTrusted && recycled.clear(), true);
}

const recycles = (pane) => [...recycled.values()].some((list) => list.pane === pane);
const holds = (box, { top, bottom, left, right }) => {
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  return box.top <= y && y < box.bottom && box.left <= x && x <= box.right;
};

function placeProbes(pane) {
  const texts = textsIn(pane).filter((node) => !LOADING.test(node.data));
  const stride = Math.ceil(texts.length / MOST_PROBES);
  const placed = texts.filter((_, index) => index % stride === 0).map((node) => {
    const around = [];
    for (let one = node.parentElement; one; one = one.parentElement) around.push(one);
    return { node, text: node.data, around, box: boxIn(pane, node.parentElement) };
  });
  probes.set(pane, placed.filter(({ box }) => box.bottom > box.top));
}

function isListOfRows(element, pane) {
  if (!element.isConnected || element.childElementCount < 2) return false;
  const tops = [...element.children].map((child) => child.getBoundingClientRect().top);
  return tops.some((top) => Math.abs(top - tops[0]) > screenOf(pane) / 3);
}

// Whether it found a list that was not known to recycle.
function findRecycled(pane) {
  const isLost = ({ node, text, box }) =>
    box.bottom <= pane.scrollTop && (!node.isConnected || node.data !== text);
  const lost = (probes.get(pane) ?? []).filter(isLost);
  const lists = lost.map(({ around }) => around.find((one) => isListOfRows(one, pane)));
  const isNew = (one) => one && ![...recycled.keys()].some((known) => known.contains(one));
  // One text that changes is a clock or a counter.
  const list = lists.find((one, index) => isNew(one) && lists.indexOf(one) < index);
  if (list) recycled.set(list, { pane, rows: [] });
  return Boolean(list);
}

function rowsShown(list, pane) {
  return [...list.children]
    .map((element) => ({ element, text: element.textContent.trim(), ...boxIn(pane, element) }))
    .filter((row) => row.text && row.bottom > row.top && !LOADING.test(row.text));
}

// The earlier rows that no shown one stands for: by its place, or by a text that only it has,
// since rows move as their heights become known.
function rowsGone({ pane, rows }, shown) {
  const byText = new Map();
  for (const row of shown) byText.set(row.text, byText.has(row.text) ? null : row);
  const hasMoved = (old, row) =>
    row && (row.element === old.element || Math.abs(row.top - old.top) < screenOf(pane) / 2);
  return rows.filter(
    (old) => !hasMoved(old, byText.get(old.text)) && !shown.some((row) => holds(row, old)),
  );
}

// Some lists draw their rows a moment after the scrolling stops.
async function drawn(list, pane) {
  for (let tries = 0; tries < DRAWING_TRIES; tries++) {
    const end = Math.min(pane.scrollTop + screenOf(pane), boxIn(pane, list.parentElement).bottom);
    const reach = rowsShown(list, pane).reduce((most, row) => Math.max(most, row.bottom), 0);
    if (reach >= end - GAP_PX) return;
    await sleep(QUIET_MS);
  }
}

async function keepRows(pane) {
  for (const [list, kept] of recycled) {
    if (kept.pane !== pane || !list.isConnected) continue;
    await drawn(list, pane);
    const shown = rowsShown(list, pane);
    for (const row of shown) row.html = htmlOf(row.element);
    kept.rows = [...rowsGone(kept, shown), ...shown];
  }
}

// A list's children and the HTML of the rows that it has dropped, in order. Null if it has none.
function withRowsGone(list, nodes) {
  const kept = recycled.get(list);
  const gone = kept ? rowsGone(kept, rowsShown(list, kept.pane)) : [];
  if (!gone.length) return null;
  let last = { top: -Infinity, left: 0 };
  const present = nodes.map((node) => {
    if (node.getClientRects?.().length) last = boxIn(kept.pane, node);
    return { ...last, node };
  });
  const all = [...present, ...gone].sort((one, other) => one.top - other.top || one.left - other.left);
  return all.map((row) => row.node ?? row.html);
}
