// Scrolls as a reader does, a screen at a time, so that whatever loads on sight is seen.

const MOST_SCREENS_AT_ONCE = 40;
const FONT_WAIT_MS = 2000;

const wholePage = () => document.scrollingElement ?? document.documentElement;

// The page, or in an application that fills the window, its largest pane that scrolls.
function scroller() {
  const page = wholePage();
  if (page.scrollHeight > view.height + 1) return page;
  const area = (element) => element.clientWidth * element.clientHeight;
  const panes = [...document.querySelectorAll("*")].filter(
    (element) =>
      element.scrollHeight > element.clientHeight + 1 &&
      /auto|scroll/.test(styleOf(element).overflowY),
  );
  return panes.sort((one, other) => area(other) - area(one))[0] ?? page;
}

// Changes when scrolling has brought more.
const scrollExtent = () => `${scroller().scrollHeight} ${document.querySelectorAll("*").length}`;

async function scrollBy(pane, top) {
  pane.scrollBy({ top, behavior: "instant" });
  await nextFrame();
}

async function scrollDown() {
  const pane = scroller();
  await scrollBy(pane, Math.min(pane.clientHeight, view.height));
}

// Goes to where the end is now, and gives the extent from before.
async function scrollToEnd() {
  const [pane, extent] = [scroller(), scrollExtent()];
  const screen = Math.min(pane.clientHeight, view.height);
  const distance = pane.scrollHeight - screen - pane.scrollTop;
  const steps = Math.min(Math.ceil(distance / screen), MOST_SCREENS_AT_ONCE);
  for (let step = 0; step < steps; step++) await scrollBy(pane, Math.ceil(distance / steps));
  await nextFrame();
  return extent;
}

async function scrollThrough() {
  await scrollToEnd();
  await scrollBy(scroller(), -scroller().scrollTop);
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
