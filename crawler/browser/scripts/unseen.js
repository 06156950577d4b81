// Finds what a page draws only on coming into view, and scrolls there.

// Less empty height than this is a margin.
const GAP_PX = 200;
// An observed element with more text than this has been drawn, and only waits to fade in.
const PLACEHOLDER_CHARS = 60;
const MOST_PANES = 3;
const PICTURES = "img, picture, svg, canvas, video, iframe, input, textarea";

const observed = new Set();
const visited = new WeakSet();
// How far down each pane has been seen, and where it was before we moved it.
const seenTo = new Map();
const leftAt = new Map();
let addressBefore = null;

wrap(IntersectionObserver.prototype, "observe", (observe, observer, [target]) => {
  if (!visited.has(target)) observed.add(target);
  return observe.call(observer, target);
});

// Links are observed to fetch them early, and headings to mark them in a table of contents.
const isPlaceholder = (element) =>
  element.isConnected &&
  element.textContent.trim().length < PLACEHOLDER_CHARS &&
  !matches(element, `a, h1, h2, h3, h4, h5, h6, ${PICTURES}`) &&
  !element.querySelector("img") &&
  isRendered(element);

// The top of the first stretch below `from` that shows nothing.
function firstGap(pane, from) {
  const range = document.createRange();
  const boxes = textsIn(pane).map((node) => (range.selectNode(node), boxIn(pane, range)));
  for (const picture of pane.querySelectorAll(PICTURES)) boxes.push(boxIn(pane, picture));
  let reach = from;
  for (const box of boxes.sort((one, other) => one.top - other.top)) {
    if (box.top - reach >= GAP_PX) return reach;
    reach = Math.max(reach, box.bottom);
  }
  return pane.scrollHeight - reach >= GAP_PX ? reach : Infinity;
}

// Where to scroll a pane next, or Infinity. What is in view now counts as seen.
function nextStop(pane, inner) {
  const [top, bottom] = [pane.scrollTop, pane.scrollTop + screenOf(pane)];
  const seen = Math.max(seenTo.get(pane) ?? 0, bottom);
  seenTo.set(pane, seen);
  if (recycles(pane)) return seen < pane.scrollHeight - 1 ? seen : Infinity;
  let stop = seen < pane.scrollHeight ? firstGap(pane, seen) : Infinity;
  for (const target of observed) {
    if (!pane.contains(target) || inner.some((one) => one.contains(target))) continue;
    const box = boxIn(pane, target);
    if (!isPlaceholder(target) || (box.top <= bottom + 1 && box.bottom >= top)) {
      observed.delete(target);
      visited.add(target);
    } else if (box.top > bottom && box.top <= pane.scrollHeight) {
      stop = Math.min(stop, box.top - 1);
    }
  }
  return stop;
}

function unseenPanes() {
  const inner = panes().filter((pane) => pane.clientHeight >= GAP_PX).slice(0, MOST_PANES);
  const all = [[wholePage(), inner], ...inner.map((pane) => [pane, []])];
  return all.filter(([pane, within]) => pane && nextStop(pane, within) < Infinity);
}

const hasUnseen = () => !isInert && unseenPanes().length > 0;

// One pass over the places that are empty now. A feed that grows as it is seen is not followed.
async function scrollToUnseen() {
  addressBefore ??= location.href;
  for (const [pane, within] of unseenPanes()) {
    for (const one of [wholePage(), pane]) if (!leftAt.has(one)) leftAt.set(one, one.scrollTop);
    if (pane !== wholePage()) pane.scrollIntoView({ block: "nearest", behavior: "instant" });
    const known = new Set(observed);
    placeProbes(pane);
    for (let step = 0; step < MOST_SCREENS_AT_ONCE; step++) {
      const [stop, before] = [nextStop(pane, within), pane.scrollTop];
      const isNew = observed.size > 0 && ![...observed].some((target) => known.has(target));
      if (stop === Infinity || (isNew && step > 0 && !recycles(pane))) break;
      if (!(await advanceTo(pane, stop))) seenTo.delete(pane);
      // The page does not let itself be scrolled.
      else if (pane.scrollTop === before) break;
    }
  }
}

// Puts back the address too, which a page may change as it is scrolled.
async function scrollBack() {
  for (const [pane, top] of leftAt) await jumpTo(pane, top);
  if (addressBefore && addressBefore !== location.href) {
    history.replaceState(history.state, "", addressBefore);
  }
}
