// What can be done with a job.

import { call, connected, send } from "../api.js";
import { $, el } from "../dom.js";
import { openDialog } from "../parts/dialogs.js";
import { attempt } from "../parts/notices.js";
import { fileName, save } from "../parts/saving.js";
import { codeButton } from "../parts/snippets.js";
import { entry } from "../parts/tables.js";

// A file's ending, the route that gives it, its name and what it holds.
const EXPORTS = [
  ["zip", "export?format=zip", "Markdown files", "A zip with a file for each page."],
  ["jsonl", "results", "JSON Lines", "Every result in full, failures too."],
  ["xlsx", "export?format=xlsx", "Excel", "A row for each product, record, item or page."],
  ["csv", "export?format=csv", "CSV", "The same table, as text."],
  ["parquet", "export?format=parquet", "Parquet", "The same table, for data tools."],
  ["llms.txt", "export?format=llms.txt", "llms.txt", "An index of the pages."],
  ["llms-full.txt", "export?format=llms-full.txt", "llms-full.txt", "All their text in one file."],
];

export function jobActions({ report, isOpen }) {
  const path = `/v1/${report.kind}/${report.id}`;
  const retry = async () => location.assign(`/jobs/${(await call("POST", `${path}/retry`)).id}`);
  const purge = async () => {
    if (!confirm("Delete this job and its results?")) return;
    await call("DELETE", `${path}?purge=true`);
    location.assign("/jobs");
  };
  return [
    report.kind === "crawl" && codeButton("crawl", chosenOptions(report)),
    el("button.small", { onclick: () => offerExports(path, report) }, "Export"),
    !isOpen &&
      (report.failed > 0 || (report.remaining > 0 && report.kind !== "run")) &&
      action("button.small", report.remaining > 0 ? "Go on" : "Retry failed", retry),
    isOpen
      ? action("button.small.danger", "Stop", () => call("DELETE", path))
      : action("button.small.danger", "Delete", purge),
  ];
}

function action(selector, label, work, trouble = $("#trouble")) {
  const onclick = async ({ target }) => {
    target.disabled = true;
    await attempt(trouble, work);
    target.disabled = false;
  };
  return el(selector, { onclick }, label);
}

function offerExports(path, report) {
  const trouble = el("div");
  const row = ([ending, route, name, note]) => {
    const download = async () => {
      const response = await send("GET", `${path}/${route}`);
      save(fileName(report.url ?? report.id, ending), await connected(response.blob()));
    };
    const button = action("button.small", "Download", download, trouble);
    button.ariaLabel = `Download ${name}`;
    return entry(name, note, button);
  };
  openDialog("Export the pages so far", [el("ul.entries", EXPORTS.map(row)), trouble]);
}

function chosenOptions({ options }) {
  const defaults = JSON.parse($("#job").dataset.defaults);
  const differs = ([name, value]) => JSON.stringify(value) !== JSON.stringify(defaults[name]);
  return { url: options.url, ...Object.fromEntries(Object.entries(options).filter(differs)) };
}
