import { $, el } from "../dom.js";
import { ago, count, dotted, jobName, number } from "../format.js";
import { addressOf, fillFromAddress, optionsOf } from "../forms.js";
import { showListing } from "../parts/listing.js";
import { badge, empty } from "../parts/notices.js";
import { entry } from "../parts/tables.js";

const REFRESH_MS = 5000;
const NOTHING = {
  crawl: empty(
    "No crawls yet",
    el("a", { href: "/?kind=site" }, "Crawl a site"),
    ", and it appears here.",
  ),
  batch: empty(
    "No batches yet",
    "Send a list of URLs to ",
    el("code", "POST /v1/batch"),
    " to start one.",
  ),
};
const form = $("#filter");
let timer;

function row(job) {
  const { id, completed, failed, credits, status, created_at } = job;
  const figures = dotted(
    count(completed, "page"),
    failed && `${number(failed)} failed`,
    count(credits, "credit"),
  );
  return entry(
    el("a", { href: `/jobs/${id}` }, jobName(job)),
    [ago(created_at), ` · ${figures}`],
    badge(status),
  );
}

async function show() {
  const { kind } = optionsOf(form);
  const jobs = await showListing($("#list"), `/v1/${kind}`, { row, nothing: NOTHING[kind] });
  clearTimeout(timer);
  if (jobs?.some((job) => !job.finished_at)) refreshLater(jobs.length);
}

/** Not while someone is using the list, or has paged further. */
function refreshLater(rows) {
  const isInUse = () =>
    document.hidden || $("#list:focus-within") || $("#list ul").children.length > rows;
  timer = setTimeout(() => (isInUse() ? refreshLater(rows) : show()), REFRESH_MS);
}

form.addEventListener("change", () => {
  history.replaceState(null, "", addressOf("/jobs", optionsOf(form)));
  show();
});
fillFromAddress(form);
show();
