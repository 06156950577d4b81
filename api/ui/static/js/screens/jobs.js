import { $, el } from "../dom.js";
import { ago, count, dotted, jobName, number } from "../format.js";
import { addressOf, fillFromAddress, optionsOf } from "../forms.js";
import { loadListing } from "../parts/listing.js";
import { badge, empty } from "../parts/notices.js";
import { entry } from "../parts/tables.js";
import { poll } from "../polling.js";

const REFRESH_MS = 5000;
const NOTHING = {
  crawl: empty(
    "No crawls yet",
    el("a", { href: "/?kind=site" }, "Crawl a site"),
    ", and it appears here.",
  ),
  batch: empty(
    "No batches yet",
    el("a", { href: "/?kind=list" }, "Read a list of URLs"),
    ", and it appears here.",
  ),
};
const form = $("#filter");
let shown = { kind: null, rows: 0 };

function row(job) {
  const { id, completed, failed, credits, status, created_at, changes, options } = job;
  const changed = (changes.added ?? 0) + (changes.modified ?? 0) + (changes.removed ?? 0);
  const figures = dotted(
    count(completed, "page"),
    failed && `${number(failed)} failed`,
    options.since && `${number(changed)} changed`,
    count(credits, "credit"),
  );
  return entry(
    el("a", { href: `/jobs/${id}` }, jobName(job)),
    [ago(created_at), ` · ${figures}`],
    badge(status),
  );
}

/** A list is left alone while someone is using it, or has paged further. */
const isInUse = () =>
  document.hidden || $("#list:focus-within") || $("#list ul")?.children.length > shown.rows;

async function show() {
  const { kind } = optionsOf(form);
  if (kind === shown.kind && isInUse()) return REFRESH_MS;
  const jobs = await loadListing($("#list"), `/v1/${kind}`, { row, nothing: NOTHING[kind] });
  shown = { kind, rows: jobs.length };
  return jobs.some((job) => !job.finished_at) && REFRESH_MS;
}

fillFromAddress(form);
const showNow = poll($("#trouble"), show);
form.addEventListener("change", () => {
  history.replaceState(null, "", addressOf("/jobs", optionsOf(form)));
  showNow();
});
