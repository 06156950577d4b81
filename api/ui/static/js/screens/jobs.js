import { $, el } from "../dom.js";
import { ago, count, dotted, jobName, number } from "../format.js";
import { addressOf, fillFromAddress, optionsOf } from "../forms.js";
import { followListing } from "../parts/listing.js";
import { badge, empty } from "../parts/notices.js";
import { entry } from "../parts/tables.js";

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

function describe() {
  const { kind } = optionsOf(form);
  return { path: `/v1/${kind}`, row, nothing: NOTHING[kind] };
}

fillFromAddress(form);
const showNow = followListing($("#list"), describe, (job) => !job.finished_at);
form.addEventListener("change", () => {
  history.replaceState(null, "", addressOf("/jobs", optionsOf(form)));
  showNow();
});
