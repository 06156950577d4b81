import { call } from "../api.js";
import { $, el } from "../dom.js";
import { ago, shortUrl } from "../format.js";
import { fillFromAddress, onSubmit } from "../forms.js";
import { reveal } from "../labels.js";
import { failureTitle } from "../monitor/failure.js";
import { scheduleInWords, setUpTimeZones, withSchedule } from "../monitor/schedule.js";
import { followListing } from "../parts/listing.js";
import { badge, empty } from "../parts/notices.js";
import { entry } from "../parts/tables.js";
import { goTo } from "../presses.js";

const form = $("#create");
const nothing = empty(
  "Nothing is watched yet",
  "Give a URL above. The first check is the baseline for the next.",
);

const isBusy = ({ checking, check_count, next_check }) => checking || (next_check && !check_count);

function news(monitor) {
  const { last_error, last_hash, last_change } = monitor;
  if (last_error) return el("span.bad-text", `${failureTitle(monitor)}: ${last_error.title}`);
  if (last_change) return ["changed ", ago(last_change)];
  return last_hash ? "no change yet" : "not read yet";
}

function row(monitor) {
  const { id, name, url, scope, status, config } = monitor;
  return entry(
    el("a", { href: `/monitors/${id}` }, name || shortUrl(url)),
    [`Checked ${scheduleInWords(config)} · `, news(monitor)],
    badge(scope),
    badge(status),
  );
}

setUpTimeZones(form);
onSubmit(form, async (values) => {
  const { id } = await call("POST", "/v1/monitor", withSchedule(values));
  return goTo(`/monitors/${id}`);
});
fillFromAddress(form);
// Another site's link may have filled the form in, so all that it holds is shown.
const given = new URLSearchParams(location.search);
for (const control of form.elements) if (given.has(control.name)) reveal(control);
followListing($("#list"), () => ({ path: "/v1/monitor", row, nothing }), isBusy);
