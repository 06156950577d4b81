// Watches a page from before its first script, to tell when it has stopped changing.

const QUIET_MS = 25;
const LONGEST_NAP_MS = 250;
// A timer set for longer than this is a time-out or a refresh, unless the page is unfinished.
const CONTENT_TIMER_MS = 2500;
const LAST_RESORT_TIMER_MS = 15000;
// Timers that have run this many times in a row without changing the text are polling.
const IDLE_RUNS = 3;
const BLANK_CHARS = 10;
const SHORT_PAGE_CHARS = 2000;
const LOADING = /^\W*(loading|please wait|fetching|lädt|wird geladen|chargement|cargando|carregando|загрузка|読み込み中|加载中)[\w ]{0,30}(\.\.\.|…)?$/im;
const CONTENT_BOXES = "main, tbody, :is(ul, ol, section, article)[id], main div[id], #app, #root";
const FAILED = /^.{0,60}(error|failed|went wrong|could ?n.?t|could not|unable to|try again|fehler|erreur).{0,80}$/im;

// The page's scripts may replace any of these, if only with a `function Node` of their own.
const { Boolean, CSS, Element, Map, Math, Node, NodeFilter, Number, Promise, Set, String } = window;
const { performance, visualViewport: view } = window;
const { setTimeout: later, requestAnimationFrame: beforePaint, getComputedStyle: styleOf } = window;
const now = performance.now.bind(performance);

const timers = new Map();
// By their hosts. A closed one is as much shown as an open one.
const shadowRoots = new Map();
let idleRuns = 0;
let lastSize = -1;
let leavingUntil = 0;
let isFrozen = false;
let hasStumbled = false;

function wrap(owner, name, apply) {
  owner[name] = new Proxy(owner[name], { apply });
}

function watchTimers(name, repeats) {
  wrap(window, name, (set, _, [callback, delay, ...rest]) => {
    if (typeof callback !== "function") return set(callback, delay);
    const timer = { delay: Number(delay) || 0, idleRuns };
    timer.due = now() + timer.delay;
    const id = set(() => {
      if (isFrozen) return;
      if (!repeats) timers.delete(id);
      timer.due = now() + timer.delay;
      idleRuns = ++timer.idleRuns;
      try {
        callback.apply(window, rest);
      } finally {
        idleRuns = 0;
      }
    }, delay);
    timers.set(id, timer);
    return id;
  });
}

watchTimers("setTimeout", false);
watchTimers("setInterval", true);
for (const name of ["clearTimeout", "clearInterval"]) {
  wrap(window, name, (clear, _, [id]) => {
    timers.delete(id);
    clear(id);
  });
}
wrap(Element.prototype, "attachShadow", (attach, host, options) => {
  shadowRoots.set(host, attach.apply(host, options));
  return shadowRoots.get(host);
});
// A script that wanted an answer stumbles when it is an error. One that sent a beacon does not.
addEventListener("unhandledrejection", () => (hasStumbled = true));
for (const name of ["json", "text"]) {
  wrap(Response.prototype, name, (readBody, response) => {
    hasStumbled ||= response.status >= 500;
    return readBody.call(response);
  });
}
window.navigation?.addEventListener("navigate", (event) => {
  if (isFrozen) event.preventDefault();
  // The request that follows takes a moment to be seen from outside.
  else if (!event.destination.sameDocument) leavingUntil = now() + LONGEST_NAP_MS;
});

// In a page whose headers forbid scripts no timer ever runs, and there is nothing to wait for.
const isInert = matchMedia("(scripting: none)").matches;
const sleep = (ms) => new Promise((resolve) => (isInert ? resolve() : later(resolve, ms)));
const nextFrame = () => Promise.race([new Promise(beforePaint), sleep(100)]);

// A page that has been read does nothing more while its tab waits for the next.
function freeze() {
  isFrozen = true;
}

// Drops what belongs to the tab rather than to an origin's storage.
function forget() {
  sessionStorage.clear();
  window.name = "";
}

// The page scripts of this document's frames, where the origin lets us reach them.
function frameScripts() {
  const frames = [...document.querySelectorAll("iframe, frame")];
  return frames.map((frame) => frame.contentDocument?.defaultView.__lacewing).filter(Boolean);
}

function shownText() {
  const roots = [...shadowRoots.values()].filter((root) => root.isConnected);
  const inShadows = roots.flatMap((root) => [...root.children]).filter(isRendered);
  const own = [document.body, ...inShadows].map((element) => element?.innerText ?? "");
  return [...own, ...frameScripts().map((frame) => frame.shownText())].join("\n");
}

// The milliseconds until the next timer that may bring content, or Infinity.
function nextTimer(isUnfinished) {
  const longest = isUnfinished ? LAST_RESORT_TIMER_MS : CONTENT_TIMER_MS;
  let soonest = leavingUntil > now() ? leavingUntil - now() : Infinity;
  for (const timer of timers.values()) {
    if (timer.delay <= longest && (isUnfinished || timer.idleRuns < IDLE_RUNS)) {
      soonest = Math.min(soonest, Math.max(timer.due - now(), 0));
    }
  }
  return Math.min(soonest, ...frameScripts().map((frame) => frame.nextTimer(isUnfinished)));
}

function isUnfinished(text) {
  const busy = [...document.querySelectorAll("[aria-busy=true]")].some(isRendered);
  // A long page with a "Loading" line somewhere is waiting for its comments, or for a scroll.
  return text.trim().length < BLANK_CHARS || (text.length < SHORT_PAGE_CHARS && (busy || LOADING.test(text)));
}

// How a page shows that something did not come: a short page that waits is "unfinished", a long one
// "waiting", and a short one with a bare box or an error "empty". Else nothing.
function lacks() {
  const text = shownText();
  const shown = (selector) => [...document.querySelectorAll(selector)].filter(isRendered);
  const spins = (animation) =>
    animation.effect?.getComputedTiming().iterations === Infinity &&
    /spin|load|skeleton|shimmer|pulse/i.test(animation.animationName);
  const isWaiting =
    LOADING.test(text) ||
    shown("[aria-busy=true], [role=progressbar]:not([aria-valuenow])").length > 0 ||
    document.getAnimations().some(spins);
  const isShort = text.length < SHORT_PAGE_CHARS;
  if (isWaiting || text.trim().length < BLANK_CHARS) return isShort ? "unfinished" : "waiting";
  const isBare = (box) => !box.innerText.trim() && !box.querySelector(PICTURES);
  const hasBareBox = shown(CONTENT_BOXES).some(isBare);
  const hasAlert = shown("[role=alert]").some((alert) => !isBare(alert));
  const trailsOff = /^.{2,40}(\.\.\.|…)$/m.test(text);
  const isAmiss = hasStumbled || hasBareBox || hasAlert || trailsOff || FAILED.test(text);
  return isShort && isAmiss ? "empty" : "";
}

// A late `document.write` opens the document again, and seldom closes it.
const isParsed = () =>
  document.readyState !== "loading" ||
  performance.getEntriesByType("navigation")[0]?.domInteractive > 0;

async function parsed() {
  if (isParsed()) return;
  const event = new Promise((resolve) => document.addEventListener("readystatechange", resolve));
  await Promise.race([event, sleep(LONGEST_NAP_MS)]);
}

// Lets the page run for a moment, and reports on it.
async function look() {
  await parsed();
  const wait = nextTimer(false);
  if (wait < Infinity) await sleep(Math.min(wait, LONGEST_NAP_MS));
  const before = shownText().length;
  await Promise.all([nextFrame(), sleep(QUIET_MS)]);
  const text = shownText();
  if (text.length !== lastSize) for (const timer of timers.values()) timer.idleRuns = 0;
  lastSize = text.length;
  const unfinished = isUnfinished(text);
  return {
    size: text.length,
    is_steady: text.length === before,
    is_parsed: isParsed(),
    is_loaded: document.readyState === "complete",
    is_unfinished: unfinished,
    has_timer: nextTimer(unfinished) < Infinity,
  };
}
