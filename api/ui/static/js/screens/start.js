// The start screen, which also shows the run of a page, a file or a map, each at its own address.

import { Problem, call, requireKey } from "../api.js";
import { $, fill, setTitle } from "../dom.js";
import {
  addressOf,
  fillForm,
  fillFromAddress,
  mayRunUnasked,
  onSubmit,
  optionsOf,
} from "../forms.js";
import { showPageRun } from "../page/run.js";
import { goTo } from "../presses.js";
import { isOthersRun, keepRun, keptRun } from "../runs.js";
import { setUpInputs, urlsIn } from "../start/inputs.js";
import { showMapRun } from "../start/map.js";

// A job's screen switches between these two.
const JOB_FORMATS = ["markdown", "full_markdown"];
const VIEWS = { "/page": showPageRun, "/map": showMapRun };
const form = $("#run");
let running = new AbortController();
// What the form said when the run on show began.
let shownFor = null;

const formAsText = () => JSON.stringify(optionsOf(form));

async function start({ kind, ...options }) {
  // What the history keeps must be tied to a key from the start.
  await requireKey();
  if (kind === "site" || kind === "list") return startJob(kind, options);
  const { html, file, ...addressed } = options;
  if (kind === "file" && !html && !file) {
    throw Problem.local("Nothing to read", "There is no `file`.", "Choose one, or fill in `html`.");
  }
  const address = addressOf(
    kind === "map" ? "/map" : "/page",
    kind === "file" ? { kind, ...addressed } : addressed,
  );
  const isRetry = address === location.pathname + location.search && !keptRun().outcome;
  history[isRetry ? "replaceState" : "pushState"](null, "", address);
  keepRun({ typed: { html } });
  $(".options", form).open = false;
  // The form is busy until the run ends, or until it asks for something else.
  const edited = new Promise((resolve) => form.addEventListener("input", resolve, { once: true }));
  const shown = show(options);
  $("#result").scrollIntoView({ block: "nearest" });
  await Promise.race([shown, edited]);
}

async function startJob(kind, { urls, ...options }) {
  if (location.pathname === "/") {
    // Back then brings the form as it was sent.
    history.replaceState(null, "", addressOf("/", { kind, ...options }));
    keepRun({ typed: { urls } });
  }
  const request = { ...options, formats: [...JOB_FORMATS, ...(options.formats ?? [])] };
  const job = urls
    ? await call("POST", "/v1/batch", { ...request, urls: await urlsIn(new Blob([urls])) })
    : await call("POST", "/v1/crawl", request);
  await goTo(`/jobs/${job.id}`);
}

/** Shows the run of this address: its kept `outcome`, or else a new one. */
async function show(options, outcome) {
  clear();
  const { signal } = running;
  shownFor = formAsText();
  try {
    await VIEWS[location.pathname]($("#result"), options, { outcome, signal });
  } catch (error) {
    if (signal.aborted) return;
    clear();
    throw error;
  }
}

function clear() {
  running.abort();
  running = new AbortController();
  $("main").classList.toggle("idle", location.pathname === "/");
  shownFor = null;
  $("#outdated").hidden = true;
  fill($("#result"));
  setTitle("Start");
}

/** Brings the form and the result in line with the history entry. */
function restore() {
  if (isOthersRun()) history.replaceState(null, "", "/");
  const { typed, outcome } = keptRun();
  clear();
  form.reset();
  fill($(".outcome", form));
  fillForm(form, { kind: location.pathname === "/map" ? "map" : "page" });
  fillFromAddress(form);
  fillForm(form, typed ?? {});
  if (outcome) return show(outcome.options, outcome);
  const isAsked = location.pathname !== "/" && $("#url").matches(":enabled:valid");
  // The form may still be busy with the run that Back has just left.
  if (isAsked && mayRunUnasked(form)) setTimeout(() => form.requestSubmit());
}

onSubmit(form, start);
setUpInputs(form);
for (const type of ["input", "change"]) {
  form.addEventListener(
    type,
    () => ($("#outdated").hidden = !shownFor || shownFor === formAsText()),
  );
}
addEventListener("popstate", restore);
restore();
