// Problems, warnings, and what stands where there is nothing yet.

import { Problem } from "../api.js";
import { $, el, fill } from "../dom.js";
import { capital, words } from "../format.js";
import { askForKey } from "../key.js";
import { withCode } from "../labels.js";

const TOAST_MS = 2500;
const TONES = {
  good: ["completed", "active", "success", "added", "kept", "live", "delivered"],
  busy: ["queued", "running", "checking"],
  warn: ["partial", "timeout", "changed", "modified", "stale"],
  bad: ["failed", "failing", "error", "removed"],
};

/** Runs `work`, and shows any problem that it meets in `place`. */
export async function attempt(place, work) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    fill(place, problemNotice(error.body));
  }
}

export function problemNotice({ title, detail, diagnostics, code, request_id }) {
  const anchor = code?.replace("ERR::", "").replace("::", "_");
  return el(
    "div.notice.bad",
    { role: "alert" },
    el("strong", title),
    el("p", withCode(detail)),
    diagnostics?.hint && el("p", el("b", "What to try: "), withCode(diagnostics.hint)),
    el(
      "p.row.small",
      code && el("a", { href: `/errors#${anchor}` }, code),
      request_id && el("a", { href: `/requests#${request_id}` }, "See the trace"),
      code === "ERR::AUTH::INSUFFICIENT_SCOPE" &&
        el("button.plain", { type: "button", onclick: changeKey }, "Use another key"),
    ),
  );
}

const changeKey = async () => (await askForKey()) && location.reload();

export const warningNotices = (warnings) =>
  warnings.map((text) => el("p.notice.warn", withCode(text)));

export const empty = (title, ...advice) => el("div.empty", el("strong", title), el("p", advice));
export const waiting = (text) => el("p.waiting", { role: "status" }, text);

export function badge(status) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(status)) ?? "quiet";
  return el(`span.badge.${tone}`, capital(words(status)));
}

export function toast(text) {
  const message = el("p", text);
  fill($("#toast"), message);
  setTimeout(() => (message.hidden = true), TOAST_MS);
}
