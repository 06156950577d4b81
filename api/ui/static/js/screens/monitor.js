import { call, get } from "../api.js";
import { $, el, fill, setText, setTitle } from "../dom.js";
import { ago, count, dotted, shortUrl } from "../format.js";
import { alertsView } from "../monitor/alerts.js";
import { numberCharts } from "../monitor/charts.js";
import { editor } from "../monitor/editor.js";
import { failureTitle } from "../monitor/failure.js";
import { history } from "../monitor/history.js";
import { scheduleInWords } from "../monitor/schedule.js";
import { watchedView } from "../monitor/watched.js";
import { badge, problemNotice } from "../parts/notices.js";
import { tabs } from "../parts/tabs.js";
import { poll } from "../polling.js";
import { goTo, onPress } from "../presses.js";

const POLL_MS = { soonest: 250, checking: 3000, latest: 60_000 };
const path = `/v1/monitor/${encodeURIComponent(document.body.dataset.id)}`;
const checks = history(path);
let monitor;
// How many checks are on the screen, and how many there will be once the one asked for has ended.
let shown;
let awaited = 0;
// Most checks end at once and a site's takes minutes, so the waits for one grow.
let pause = POLL_MS.soonest;

const isChecking = () => monitor.checking || monitor.check_count < awaited;

/** Resolves to how long it is until a check may have ended. */
async function show() {
  const now = (monitor = await get(path));
  draw();
  if (now.check_count !== shown) {
    await checks.refresh(now);
    fill($("#charts"), await numberCharts(path, now));
    const { last_error: error } = now;
    fill(
      $("#failure"),
      error && problemNotice({ ...error, title: failureTitle(now), request_id: null }),
    );
    shown = now.check_count;
  }
  const due = now.next_check ? new Date(now.next_check) - Date.now() : Infinity;
  const isDue = isChecking() || due <= 0;
  pause = isDue ? Math.min(pause * 1.3, POLL_MS.checking) : POLL_MS.soonest;
  return isDue ? pause : Math.min(due, POLL_MS.latest);
}

function draw() {
  const { name, url, scope, status, config, check_count, next_check, crawl_id } = monitor;
  setTitle(name || shortUrl(url));
  setText($("#subject"), name || shortUrl(url));
  setText($("#pause"), status === "paused" ? "Resume" : "Pause");
  const schedule = dotted(
    `Checks ${name ? shortUrl(url) : `this ${scope}`} ${scheduleInWords(config)}`,
    count(check_count, "check"),
  );
  const next = next_check && !isChecking() && [" · next ", ago(next_check)];
  fill($("#state"), badge(isChecking() ? "checking" : status), el("span", schedule, next));
  Object.assign($("#pages"), { hidden: !crawl_id, href: `/jobs/${crawl_id}` });
  if ($("#monitor").hidden) fill($("#parts"), parts());
  $("#monitor").hidden = false;
}

const parts = () =>
  tabs("The monitor", [
    { label: "History", show: () => checks.element },
    { label: "Watched text", show: () => watchedView(path, monitor, change) },
    { label: "Alerts", show: () => alertsView(path, monitor) },
    { label: "Options", show: () => editor(monitor, change) },
  ]).element;

async function change(options) {
  monitor = await call("PATCH", path, options);
  showNow();
  return monitor;
}

const showNow = poll($("#trouble"), show);
const actions = {
  async check() {
    const next = monitor.check_count + 1;
    await call("POST", `${path}/check`);
    awaited = next;
    await showNow();
  },
  pause: () => change({ paused: monitor.status !== "paused" }),
  async delete() {
    if (!confirm("Delete this monitor and its history?")) return;
    await call("DELETE", path);
    return goTo("/monitors");
  },
};
for (const [id, work] of Object.entries(actions)) onPress($(`#${id}`), work, $("#trouble"));
