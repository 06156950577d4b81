// Scrolls as a reader does, a screen at a time, so that whatever loads on sight is seen.

const MOST_SCREENS_AT_ONCE = 40;
const FONT_WAIT_MS = 2000;

const wholePage = () => document.scrollingElement ?? document.documentElement;

const screenOf = (pane) => Math.min(pane.clientHeight, view.height);

// The parts of the page that scroll by themselves, largest first.
function panes() {
  const area = (element) => element.clientWidth * element.clientHeight;
  const scrolls = (element) =>
    element.scrollHeight > element.clientHeight + 1 &&
    element !== wholePage() &&
    /auto|scroll/.test(styleOf(element).overflowY);
  return [...document.querySelectorAll("*")].filter(scrolls).sort((a, b) => area(b) - area(a));
}

// The page, or in an application that fills the window, its largest pane that scrolls.
function scroller() {
  const page = wholePage();
  return page.scrollHeight > view.height + 1 ? page : (panes()[0] ?? page);
}

// Where an element or a range is in all that a pane scrolls through.
function boxIn(pane, thing) {
  const { top, bottom, left, right } = thing.getBoundingClientRect();
  const shift = pane.scrollTop - (pane === wholePage() ? 0 : pane.getBoundingClientRect().top);
  return { top: top + shift, bottom: bottom + shift, left, right };
}

function textsIn(pane) {
  const [walker, texts] = [document.createTreeWalker(pane, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) if (/\S/.test(walker.currentNode.data)) texts.push(walker.currentNode);
  return texts;
}

// Changes when scrolling has brought more.
const scrollExtent = () => `${scroller().scrollHeight} ${document.querySelectorAll("*").length}`;

async function jumpTo(pane, top) {
  pane.scrollTo({ top, behavior: "instant" });
  // Observers are told after one frame, and their work is drawn in the next.
  await nextFrame();
  await nextFrame();
  await keepRows(pane);
}

// Gives false if it found a list that recycles its rows, and went back for those that it missed.
async function advanceTo(pane, top) {
  await jumpTo(pane, top);
  if (!findRecycled(pane)) return true;
  await jumpTo(pane, 0);
  return false;
}

async function scrollDown() {
  const pane = scroller();
  const end = pane.scrollTop + screenOf(pane);
  placeProbes(pane);
  if (await advanceTo(pane, end)) return;
  for (let top = screenOf(pane); top < end; top += screenOf(pane)) await jumpTo(pane, top);
  await jumpTo(pane, end);
}

// Goes to where the end is now, and gives the extent from before, or null if it is not there yet.
async function scrollToEnd() {
  const [pane, extent] = [scroller(), scrollExtent()];
  const [start, end] = [pane.scrollTop, pane.scrollHeight - screenOf(pane)];
  const leap = recycles(pane) ? 0 : Math.ceil((end - start) / MOST_SCREENS_AT_ONCE);
  const stride = Math.max(screenOf(pane), leap, 1);
  placeProbes(pane);
  await keepRows(pane);
  for (let step = 1; step <= MOST_SCREENS_AT_ONCE; step++) {
    if (!(await advanceTo(pane, Math.min(start + step * stride, end)))) break;
    if (start + step * stride >= end) {
      if (recycles(pane)) seenTo.set(pane, pane.scrollHeight);
      return extent;
    }
  }
  return null;
}

async function scrollThrough() {
  await scrollToEnd();
  await jumpTo(scroller(), 0);
}

// Readies the page for a picture, and gives how far it is scrolled and how high it is.
async function holdStill() {
  await Promise.race([document.fonts.ready, sleep(FONT_WAIT_MS)]);
  for (const animation of document.getAnimations()) {
    const hasEnd = animation.playbackRate && animation.effect.getComputedTiming().endTime < Infinity;
    if (hasEnd) animation.finish();
  }
  return [view.pageTop, wholePage().scrollHeight];
}
