// The box that starts a page, a site or a map.

import { call } from "./api.js";
import { $ } from "./dom.js";
import { addressOf, fillFromAddress, mayRunUnasked, onSubmit, optionsOf } from "./forms.js";
import { goTo } from "./presses.js";
import { startTethered } from "./tether.js";

// A crawl's screen switches between these two.
const CRAWL_FORMATS = ["markdown", "full_markdown"];

/** Returns the options of the run that this screen's address asks for, if it may start. */
export function setUpRunForm() {
  const form = $("#run");
  onSubmit(form, start);
  fillFromAddress(form);
  const { kind, ...options } = optionsOf(form);
  return options.url && `/${kind}` === location.pathname && mayRunUnasked(form) ? options : null;
}

async function start({ kind, keep_running, ...options }) {
  if (kind === "site") {
    const crawl = { ...options, formats: CRAWL_FORMATS };
    const id = keep_running
      ? (await call("POST", "/v1/crawl", crawl)).id
      : await startTethered(crawl);
    return goTo(`/jobs/${id}`);
  }
  const address = addressOf(`/${kind}`, options);
  // The same address again is a new run, not a reload of the one kept.
  if (address === location.pathname + location.search) history.replaceState(null, "");
  return goTo(address);
}

/** Keeps a run's outcome with its history entry, so that Reload and Back fetch nothing again. */
export function keepRun(outcome) {
  try {
    history.replaceState(outcome, "");
  } catch {
    // It is past the browser's limit, so a reload runs it again.
    history.replaceState(null, "");
  }
}
