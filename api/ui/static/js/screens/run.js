import { call, get, send } from "../api.js";
import { jobTable } from "../data/table.js";
import { $, el, fill, setText, setTitle } from "../dom.js";
import { count, dotted, number, shortUrl } from "../format.js";
import { withCode } from "../labels.js";
import { remoteLink } from "../parts/links.js";
import { badge, problemNotice, warningNotices } from "../parts/notices.js";
import { fileName, saveAnswer } from "../parts/saving.js";
import { entry } from "../parts/tables.js";
import { poll } from "../polling.js";
import { goTo, onPress } from "../presses.js";

const REFRESH_MS = 1000;
const path = `/v1/run/${encodeURIComponent(document.body.dataset.id)}`;
let report;

async function show() {
  const before = report;
  report = await get(path);
  if (!before) fill($("#items"), jobTable(report, "items"));
  if (JSON.stringify(report) !== JSON.stringify(before)) draw();
  return !report.finished_at && REFRESH_MS;
}

function draw() {
  const { options, status, completed, failed, credits, finished_at, error, warnings } = report;
  const failures = report.failed_urls;
  setTitle(options.spider);
  setText($("#subject"), options.spider);
  if ($("#status").dataset.is !== status) fill($("#status"), badge(status)).dataset.is = status;
  setText(
    $("#story"),
    dotted(
      count(completed, "item"),
      failed && `${number(failed)} failed`,
      count(credits, "credit"),
    ),
  );
  fill($("#warnings"), error && problemNotice(error), warningNotices(warnings));
  fill(
    $("#failures"),
    failed > 0 && [
      el("h2", failed > failures.length ? `The first ${failures.length} failures` : "Failures"),
      el("ul.entries", failures.map(failureRow)),
    ],
  );
  $("#stop").hidden = Boolean(finished_at);
  $("#again").hidden = $("#delete").hidden = !finished_at;
  $("#run").hidden = false;
}

const failureRow = ({ url, error }) =>
  entry(url ? remoteLink(url, shortUrl(url)) : "The spider", withCode(error.detail));

const showNow = poll($("#trouble"), show);
const actions = {
  stop: () => call("DELETE", path).then(showNow),
  again: async () => goTo(`/runs/${(await call("POST", `${path}/retry`)).id}`),
  lines: () => saveAnswer(fileName(report.options.spider, "jsonl"), send("GET", `${path}/results`)),
  async delete() {
    if (!confirm("Delete this run and its items?")) return;
    await call("DELETE", `${path}?purge=true`);
    return goTo("/spiders");
  },
};
for (const [id, work] of Object.entries(actions)) onPress($(`#${id}`), work, $("#trouble"));
