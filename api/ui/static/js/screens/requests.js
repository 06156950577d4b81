import { get } from "../api.js";
import { $, el, withShare } from "../dom.js";
import { ago, count, dotted, duration, shortUrl } from "../format.js";
import { addressOf, fillFromAddress, optionsOf } from "../forms.js";
import { drawerForFragment } from "../parts/dialogs.js";
import { showListing } from "../parts/listing.js";
import { empty, problemNotice } from "../parts/notices.js";
import { entry, facts, json, table } from "../parts/tables.js";

const form = $("#filter");
const time = (ms) => duration(ms / 1000);
// A stream, or one page of several, fails under status 200.
const statusBadge = ({ status, code }) =>
  el(`span.badge.${code ? "bad" : "good"}`, code && status < 400 ? "Failed" : status);
const SCREEN_OF = { crawl: "jobs", batch: "jobs", run: "runs", monitor: "monitors" };

function row(request, beside) {
  const { id, method, path, url, code, duration_ms, started_at } = request;
  const slowest = Math.max(...beside.map((other) => other.duration_ms));
  // On a linear scale, one long stream would flatten every other bar.
  const share = Math.log1p(duration_ms) / Math.log1p(slowest);
  return entry(
    el(
      "a.mono",
      { href: `#${id}` },
      `${method} ${path.replace(/[0-9A-Z]{22}(?=[0-9A-Z]{4})/, "…")}`,
    ),
    [ago(started_at), [url && shortUrl(url), code].map((part) => part && ` · ${part}`)],
    el("span.timing", withShare(el("span.bar"), share), time(duration_ms)),
    statusBadge(request),
  );
}

/** The request's time, divided among its stages. */
function timingBar({ timings, duration_ms }) {
  const inStages = Object.values(timings).reduce((sum, ms) => sum + ms, 0);
  const stages = Object.entries({ ...timings, API: Math.max(0, duration_ms - inStages) });
  const whole = Math.max(duration_ms, inStages);
  return el(
    "div.timeline",
    el(
      "div",
      stages.map(([, ms]) => withShare(el("span"), ms / whole)),
    ),
    el(
      "ul.row",
      stages.map(([name, ms]) => el("li", `${name} ${time(ms)}`)),
    ),
  );
}

async function traceView(id) {
  const trace = await get(`/v1/requests/${id}`);
  const hopRow = ({ url, status, error, duration_ms }) => [
    url,
    dotted(status, error),
    time(duration_ms),
  ];
  const [, kind, made] = trace.location?.match(/^\/v1\/(\w+)\/(\w+)$/) ?? [];
  // An entry that version 0.1 wrote has only its first failure.
  const failures = trace.failures ?? (trace.code ? [trace] : []);
  return [
    el("p.row", statusBadge(trace), el("strong.mono", `${trace.method} ${trace.path}`)),
    failures.map(({ url, code, detail, hint }) =>
      problemNotice({
        title: shortUrl(url ?? trace.url ?? "The request failed"),
        detail: detail ?? "",
        diagnostics: { hint },
        code,
      }),
    ),
    timingBar(trace),
    facts([
      ["URL", trace.url],
      ["Started", new Date(trace.started_at).toLocaleString()],
      ["Took", dotted(time(trace.duration_ms), count(trace.credits, "credit"))],
      ["Fetched", trace.strategies.join(", ")],
      ["Made", SCREEN_OF[kind] && el("a", { href: `/${SCREEN_OF[kind]}/${made}` }, `A ${kind}`)],
      ["From", dotted(trace.address, trace.key_id && `key ${trace.key_id}`)],
      ["Id", trace.id],
    ]),
    trace.hops.length > 0 && table(["Hop", "Answer", "Time"], trace.hops.map(hopRow)),
    Object.keys(trace.options).length > 0 && [el("h3", "Options"), json(trace.options)],
  ];
}

function show() {
  const query = optionsOf(form);
  history.replaceState(null, "", addressOf("/requests", query) + location.hash);
  const advice = Object.keys(query).length
    ? "None fits these filters."
    : "Each call to the API appears here.";
  showListing($("#list"), "/v1/requests", {
    query: { hide_reads: true, ...query },
    row,
    nothing: empty("No requests", advice),
  });
}

form.addEventListener("change", show);
form.addEventListener("submit", (event) => event.preventDefault());
fillFromAddress(form);
show();
drawerForFragment("Trace", /^#([0-9A-Z]{26})$/, traceView);
