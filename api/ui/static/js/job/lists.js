// A job's counters, each a tab that opens the URLs that it counts.

import { el, setText } from "../dom.js";
import { capital, dotted, number, shortUrl } from "../format.js";
import { differences } from "../parts/changes.js";
import { readLink, remoteLink } from "../parts/links.js";
import { withCode } from "../labels.js";
import { attempt, badge, empty } from "../parts/notices.js";
import { pager } from "../parts/pager.js";
import { entry } from "../parts/tables.js";
import { tabs } from "../parts/tabs.js";

const opener = ({ cursor }, text) => el("a", { href: `#line-${cursor}` }, text);
const urlRow = ({ url }) => entry(remoteLink(url, shortUrl(url)), null, readLink(url));
const failedRow = (line) => entry(opener(line, shortUrl(line.url)), withCode(line.reason));
const skippedRow = ({ url, reason, detail }) =>
  entry(remoteLink(url, shortUrl(url)), withCode(detail), badge(reason));

function extractedRow(line) {
  const note = dotted(
    shortUrl(line.url),
    line.duplicate_of && `same as ${shortUrl(line.duplicate_of)}`,
  );
  const labels = [line.change, line.page_type].filter(Boolean).map(badge);
  return entry(opener(line, line.title || "Untitled page"), note, labels);
}

function changedRow(line) {
  const { url, title, change, reason, diff, fields } = line;
  const note = change === "removed" ? withCode(reason ?? "") : shortUrl(url);
  const row = entry(opener(line, title || shortUrl(url)), note, badge(change));
  if (diff || fields) row.append(differences(line));
  return row;
}

const LISTS = {
  changed: [changedRow, "No changes", "A page that is new, modified or removed appears here."],
  discovered: [urlRow, "No URLs yet", "They appear as links and sitemaps are read."],
  queued: [urlRow, "Nothing is queued", "No URL that was found is still to be read."],
  extracted: [extractedRow, "No pages yet", "Each page appears here once it is read."],
  failed: [failedRow, "No failures", "A page that cannot be read appears here, with the reason."],
  skipped: [
    skippedRow,
    "Nothing was skipped",
    "A URL that is left out appears here, with the reason.",
  ],
};
const NEED_SKIPPED = ["discovered", "queued", "skipped"];

export function jobLists(progress, trouble) {
  const names = Object.keys(LISTS).filter((name) => name !== "changed" || progress.isRefresh);
  const figures = Object.fromEntries(names.map((name) => [name, el("strong", "0")]));
  const first = progress.isRefresh ? "changed" : "extracted";
  let open;
  let hasTurned = false;
  let isReadingSkipped = false;

  function show(name) {
    const [row, ...nothing] = LISTS[name];
    const items = () => [...progress[name].values()];
    const text = (item) => dotted(item.url, item.title, item.reason, item.page_type, item.change);
    open = { name, ...pager({ items, row, text, nothing: empty(...nothing) }) };
    catchUpOnSkipped();
    return open.element;
  }

  async function catchUpOnSkipped() {
    if (isReadingSkipped) return;
    const isBehind = () =>
      NEED_SKIPPED.includes(open.name) && progress.skipped.size < progress.counts.skipped;
    isReadingSkipped = true;
    await attempt(trouble, async () => {
      while (isBehind() && (await progress.readMoreSkipped())) open.refresh();
    });
    isReadingSkipped = false;
  }

  const list = names.map((name) => ({
    label: [figures[name], " ", capital(name)],
    show: () => show(name),
  }));
  const { element, choose } = tabs("Counters", list, names.indexOf(first));
  element.classList.add("counters");
  return {
    element,
    refresh() {
      const { counts } = progress;
      for (const name of names) setText(figures[name], number(counts[name]));
      figures.failed.classList.toggle("bad-text", progress.failed.length > 0);
      // With no page to show, the reason is what the user needs.
      const hasOnlyFailures =
        !progress.isOpen && !progress.report.completed && progress.failed.length > 0;
      if (hasOnlyFailures && !hasTurned && !progress[first].length) choose(names.indexOf("failed"));
      hasTurned ||= hasOnlyFailures;
      open.refresh();
      catchUpOnSkipped();
    },
  };
}
