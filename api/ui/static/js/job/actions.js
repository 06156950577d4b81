// What can be done with a job.

import { call, send } from "../api.js";
import { $, el } from "../dom.js";
import { count, number } from "../format.js";
import { addressOf, onSubmit } from "../forms.js";
import { openDialog } from "../parts/dialogs.js";
import { fileName, saveAnswer } from "../parts/saving.js";
import { codeButton } from "../parts/snippets.js";
import { entry } from "../parts/tables.js";
import { actionButton, goTo } from "../presses.js";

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

export function jobActions({ report, isOpen, discovered }) {
  const path = `/v1/${report.kind}/${report.id}`;
  const action = (selector, label, work) => actionButton(selector, label, work, $("#trouble"));
  const start = async (route, body) =>
    goTo(`/jobs/${(await call("POST", `${path}/${route}`, body)).id}`);
  const purge = async () => {
    if (!confirm("Delete this job and its results?")) return;
    await call("DELETE", `${path}?purge=true`);
    await goTo("/jobs");
  };
  const isCrawl = report.kind === "crawl";
  const isCutShort = isCrawl ? report.stop_reason !== "exhausted" : report.remaining > 0;
  const retry = (body) => start("retry", body);
  const goOn = () =>
    isCrawl && report.stop_reason === "limit" ? askForLimit(report, retry) : retry();
  const urls = () => [...discovered.values()].map(({ url }) => url);
  const asCode = () => ({ ...(!isCrawl && { urls: urls() }), ...chosenOptions(report) });
  const edited = addressOf("/", { kind: "site", ...inTheForm(chosenOptions(report)) });
  const exportButton = el("button.small", { onclick: () => offerExports(path, report) }, "Export");
  // Only a monitor's crawl never expires, and that can only be read.
  if (!isOpen && !report.expires_at) return exportButton;
  return [
    !isOpen && [
      (isCutShort || report.failed > 0) &&
        action("button.small", isCutShort ? "Go on" : "Retry failed", goOn),
      isCrawl &&
        report.completed > 0 &&
        action("button.small", "Check for changes", () => start("recrawl")),
      isCrawl && el("a.button.small", { href: edited }, "Change options"),
    ],
    exportButton,
    codeButton(report.kind, asCode),
    isOpen
      ? action("button.small.danger", "Stop", () => call("DELETE", path))
      : action("button.small.danger", "Delete", purge),
  ];
}

function askForLimit({ total, remaining }, goOn) {
  const limit = el("input", {
    name: "limit",
    type: "number",
    min: 0,
    required: true,
    autofocus: true,
    value: 2 * total,
  });
  const help = `It counts the ${count(total, "page")} so far, which are not fetched again. At least ${number(remaining)} more are waiting. 0 means the whole site.`;
  const form = el(
    "form.stack",
    el("label.field", "New page limit", limit, el("small", help)),
    el("div.outcome"),
    el("p", el("button.primary", "Go on")),
  );
  onSubmit(form, goOn);
  openDialog("Go on with this crawl", form);
}

function offerExports(path, report) {
  const trouble = el("div");
  const row = ([ending, route, name, note]) => {
    const download = () =>
      saveAnswer(fileName(report.url ?? report.id, ending), send("GET", `${path}/${route}`));
    const button = actionButton("button.small", "Download", download, trouble);
    button.ariaLabel = `Download ${name}`;
    return entry(name, note, button);
  };
  openDialog("Export the pages so far", [el("ul.entries", EXPORTS.map(row)), trouble]);
}

/** The others, such as a webhook's URL, do not belong in an address. */
function inTheForm(options) {
  const hasControl = ([name]) => $(`[name="${name}"], [name^="${name}."]`, $("#labels").content);
  return Object.fromEntries(Object.entries(options).filter(hasControl));
}

function chosenOptions({ kind, options }) {
  const defaults = JSON.parse($("#job").dataset.defaults)[kind];
  const differs = ([name, value]) => JSON.stringify(value) !== JSON.stringify(defaults?.[name]);
  return Object.fromEntries(Object.entries(options).filter(differs));
}
