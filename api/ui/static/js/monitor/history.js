// A monitor's checks.

import { el } from "../dom.js";
import { ago, count, dotted, duration } from "../format.js";
import { changesOf } from "../parts/changes.js";
import { loadListing } from "../parts/listing.js";
import { attempt, badge, empty, problemNotice, warningNotices } from "../parts/notices.js";

/** `refresh` takes the monitor as it is now. */
export function history(path) {
  const list = el("div");
  const onchange = () => attempt(list, () => refresh(latest));
  const changesOnly = el("input", { type: "checkbox", onchange });
  let latest;

  function refresh(monitor) {
    latest = monitor;
    const query = changesOnly.checked ? { status: "changed" } : {};
    return loadListing(list, `${path}/checks`, { query, row, nothing: nothingFor(monitor) });
  }

  const filter = el("label.switch", changesOnly, el("span", "Changes only"));
  return { element: el("div.stack", filter, list), refresh };
}

function nothingFor({ check_count, last_hash }) {
  if (!check_count) return empty("No check has ended yet", "The first one takes the baseline.");
  return last_hash
    ? empty("No change yet", "No check has found one. A check that fails compares nothing.")
    : empty("Nothing has been compared", "No check has been able to read it yet.");
}

function row(check) {
  const { status, number, matches, alerted } = check;
  const figures = dotted(
    `Check ${number}`,
    duration(check.duration_seconds),
    count(check.credits, "credit"),
    status === "changed" && alerted === false && "met no condition",
  );
  return el(
    "li.check.stack",
    el("p.row", badge(status), ago(check.checked_at), el("span.muted.small", figures)),
    (matches ?? []).map(({ message }) => el("p.notice.good", message)),
    check.error && problemNotice({ ...check.error, request_id: null }),
    warningNotices(check.warnings ?? []),
    changesOf(check),
  );
}
