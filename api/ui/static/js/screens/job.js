import { get } from "../api.js";
import { jobData } from "../data/job.js";
import { $, el, fill, setText, setTitle } from "../dom.js";
import { count, dotted, duration, jobName, number, shortUrl, words } from "../format.js";
import { jobActions } from "../job/actions.js";
import { jobLists } from "../job/lists.js";
import { Progress } from "../job/progress.js";
import { kindsCard, survey } from "../job/survey.js";
import { pageView } from "../page/result.js";
import { differences } from "../parts/changes.js";
import { growthChart } from "../parts/chart.js";
import { drawerForFragment } from "../parts/dialogs.js";
import { readLink, remoteLink } from "../parts/links.js";
import { badge, problemNotice, waiting, warningNotices } from "../parts/notices.js";
import { facts } from "../parts/tables.js";
import { poll } from "../polling.js";
import { jobEvents, pause } from "../streams.js";

// However fast events come, the screen is drawn no more often than this.
const DRAW_MS = 200;
// A replay arrives all at once, so it lets clicks and keys through this often.
const BREATHE_MS = 30;
const ENDINGS = {
  exhausted: "Nothing is left to read",
  limit: "Reached its limit of pages",
  cancelled: "Stopped early",
  max_duration: "Ran out of time",
  credits: "Ran out of credits",
};
const id = encodeURIComponent(document.body.dataset.id);
const path = `/v1/crawl/${id}`;

async function follow() {
  const progress = new Progress(await get(path));
  if (progress.report.kind === "run") return location.replace(`/runs/${id}`);
  const draw = setUp(progress);
  const addToSurvey = survey();
  if (progress.report.kind === "batch") await findTasks(progress);
  let timer = null;
  let breathed = performance.now();
  for await (const event of jobEvents(id)) {
    const isCut = event.type === "interrupted";
    if (isCut || $("#trouble .waiting")) fill($("#trouble"), isCut && waiting("Reconnecting"));
    progress.add(event);
    addToSurvey(event);
    timer ??= setTimeout(() => {
      timer = null;
      draw();
    }, DRAW_MS);
    if (!document.hidden && performance.now() - breathed > BREATHE_MS) {
      await pause(0);
      breathed = performance.now();
    }
  }
}

async function findTasks(progress) {
  for (let position = {}; position;) {
    const { items, next_cursor: cursor } = await get(`${path}/tasks`, { ...position, limit: 1000 });
    for (const { url, index } of items) progress.find(url, index);
    position = cursor && { cursor };
  }
}

/** Returns the function that brings the screen up to date. */
function setUp(progress) {
  const subject = jobName(progress.report);
  const lists = jobLists(progress, $("#trouble"));
  setTitle(subject);
  setText($("#subject"), subject);
  fill($("#lists"), lists.element);
  fill($("#data"), jobData(progress.report));
  $("#survey").hidden = progress.report.kind === "batch";
  $("#job").hidden = false;
  let drawnAs;
  const draw = () => {
    const { report, frontier, warnings } = progress;
    const status = progress.isOpen && frontier ? "running" : report.status;
    if (drawnAs !== (drawnAs = JSON.stringify([status, warnings]))) drawState(progress, status);
    if (frontier) fill($("#kinds"), kindsCard(frontier.discovered_kinds));
    if (progress.isReplaying) setText($("#figure"), "Loading…");
    else drawPace(progress);
    lists.refresh();
  };
  draw();
  return draw;
}

function drawState(progress, status) {
  const { report, isOpen, warnings } = progress;
  const ending = ENDINGS[report.stop_reason] ?? words(report.stop_reason ?? "");
  fill($("#status"), badge(status));
  setText($("#story"), isOpen ? "It goes on if you close this tab" : ending);
  fill($("#warnings"), report.error && problemNotice(report.error), warningNotices(warnings));
  if (progress.isRefresh) fill($("#changes"), changeSummary(report, isOpen));
  if ($("#actions").dataset.open === String(isOpen)) return;
  $("#actions").dataset.open = isOpen;
  // The keyboard stays here, but on no button: a second Enter must not undo a Stop.
  if ($("#actions:focus-within")) $("#actions").focus();
  fill($("#actions"), jobActions(progress));
}

function changeSummary({ changes, options }, isOpen) {
  const earlier = el("a", { href: `/jobs/${options.since}` }, "the earlier crawl");
  const figures = ["added", "modified", "removed", "unchanged"].map(
    (change) => `${number(changes[change] ?? 0)} ${change}`,
  );
  return isOpen ? ["Comparing with ", earlier] : ["Since ", earlier, `: ${figures.join(", ")}`];
}

function drawPace({ report, counts, isOpen, points, pagesPerMinute, activity }) {
  const { extracted, failed, queued } = counts;
  const done = extracted + failed;
  // Once it has ended, what a limit cut off is still missing.
  const expected = Math.max(
    done,
    Math.min(done + queued, (isOpen && report.options.limit) || Infinity),
  );
  const rate = done && `${count(Math.round(pagesPerMinute), "page")} a minute`;
  const took = report.duration_seconds && `Took ${duration(report.duration_seconds)}`;
  fill(
    $("#figure"),
    el("strong", number(extracted)),
    ` of ${count(expected, "page")} read`,
    failed > 0 && [", ", el("span.bad-text", `${number(failed)} failed`)],
    !isOpen && queued > 0 && `, ${number(queued)} not reached`,
  );
  if (done || !isOpen) $("#progress").value = (isOpen ? done : extracted) / Math.max(expected, 1);
  const totals = dotted(took, rate, count(report.credits, "credit"));
  $("#activity").classList.toggle("clipped", isOpen);
  setText($("#activity"), isOpen ? dotted(rate, activity) : totals);
  if (points.length) fill($("#chart"), growthChart(points, "pages"));
}

async function lineView(cursor) {
  const line = await get(`${path}/results`, { cursor, limit: 1 });
  const { citation, depth, duplicate_of: original } = line;
  const about = facts([
    ["Linked from", citation && remoteLink(citation.url, shortUrl(citation.url))],
    ["Link text", citation?.text],
    ["Depth", depth],
    ["Same as", original && remoteLink(original, shortUrl(original))],
  ]);
  const notes = [about, line.change === "modified" && differences(line)];
  if (line.ok)
    return pageView(line, { notes, actions: () => readLink(line.url, "Read with its blocks") });
  const head = el("p.row", remoteLink(line.url), readLink(line.url));
  return [head, line.error && problemNotice(line.error), notes];
}

poll($("#trouble"), follow);
drawerForFragment("Page", /^#line-(\d+)$/, lineView);
