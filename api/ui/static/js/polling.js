// Asking the server again and again, through failed requests too.

import { Problem } from "./api.js";
import { fill } from "./dom.js";
import { problemNotice } from "./parts/notices.js";

const RETRY_MS = { soonest: 1000, latest: 30_000 };

/**
 * Calls `step` now, and again after the milliseconds that it resolves to; nothing ends the polling.
 * A problem shows in `place`, and unless it is final the step is tried again, ever more slowly.
 * A hidden tab takes no step. Returns a function that takes the next step at once.
 */
export function poll(place, step) {
  let timer;
  let latest = 0;
  let failures = 0;
  let notice;

  async function run() {
    clearTimeout(timer);
    const turn = ++latest;
    let wait;
    try {
      wait = await step();
      failures = 0;
      notice?.remove();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      // A screen reader would read each new notice out.
      if (!notice?.isConnected || !error.mayPass) fill(place, (notice = problemNotice(error.body)));
      if (error.mayPass) wait = Math.min(RETRY_MS.soonest * 2 ** failures++, RETRY_MS.latest);
    }
    if (turn === latest && wait) timer = setTimeout(runIfSeen, wait);
  }

  function runIfSeen() {
    if (document.hidden) document.addEventListener("visibilitychange", run, { once: true });
    else run();
  }

  run();
  return run;
}
