// The run of a page: its stages as they happen, and then the page or the reason for its failure.

import { Problem } from "../api.js";
import { $, el, fill, setTitle } from "../dom.js";
import { shortUrl } from "../format.js";
import { fillForm } from "../forms.js";
import { problemNotice } from "../parts/notices.js";
import { codeButton } from "../parts/snippets.js";
import { facts } from "../parts/tables.js";
import { keepRun } from "../runs.js";
import { withUpload } from "../start/inputs.js";
import { events } from "../streams.js";
import { pageView } from "./result.js";
import { stageList } from "./stages.js";

const FORMATS = [
  "markdown",
  "full_markdown",
  "comments_markdown",
  "tables",
  "structured_data",
  "blocks",
  "product",
  "records",
];
// Pasting is no cure for a mistake in the request, a missing key or a server that is down.
const CURED_BY_PASTING = /^ERR::(UPSTREAM|PAGE|BROWSER|REQUEST::ADDRESS_REFUSED)/;
// The place of the block that the next run was started to keep.
let keptBlock;

/** A problem with the options is thrown, for the form to show. */
export async function showPageRun(place, given, { outcome, signal }) {
  const options = given.file?.name ? { ...given, file: given.file.name } : given;
  const list = el("ol.stages", { "aria-live": "polite" });
  const result = el("div.stack", el("div.skeleton"));
  const stages = stageList(list);
  const atBlock = keptBlock;
  keptBlock = undefined;
  setTitle(options.file ?? shortUrl(options.url ?? "Pasted HTML"));
  fill(place, el("div.columns.work", el("aside", { "aria-label": "Stages" }, list), result));
  const heard = [];
  try {
    for await (const event of outcome?.heard ?? run(given, signal)) {
      heard.push(event);
      stages.add(event);
    }
  } catch (error) {
    if (!(error instanceof Problem) || !error.body.status || error.body.status === 400) throw error;
    stages.fail();
    return fill(result, failure(error.body, options));
  }
  if (signal.aborted) return;
  if (!outcome) keepRun({ outcome: { options, heard } });
  fill(result, el("div.card.stack", success(heard.at(-1), options, atBlock)));
  $(".block[tabindex]", result)?.focus();
}

async function* run(options, signal) {
  const body = { ...(await withUpload(options)), formats: FORMATS };
  const started = performance.now();
  for await (const event of events("POST", "/v1/scrape/stream", { body, signal })) {
    yield { ...event, seconds: (performance.now() - started) / 1000 };
  }
}

function success({ type, eventId, seconds, ...page }, options, atBlock) {
  if (page.metadata.title) setTitle(page.metadata.title);
  const asShown = (format) => (format === "markdown" ? options : { ...options, formats: [format] });
  return pageView(page, {
    notes: facts([["File", options.file]]),
    actions: (format) => codeButton("scrape", () => asShown(format())),
    blocks: { keep: (selector, position) => keep(options, selector, position), first: atBlock },
  });
}

function keep({ url, html, file }, selector, position) {
  const form = $("#run");
  // The form may since have been turned to another page, or to a crawl.
  fillForm(form, { kind: html || file ? "file" : "page", url });
  fillForm(form, { keep_selectors: `${form.elements.keep_selectors.value}\n${selector}`.trim() });
  keptBlock = position;
  form.requestSubmit();
}

function failure(problem, options) {
  const onclick = () => {
    fillForm($("#run"), { kind: "file", url: options.url });
    $("#run").elements.html.focus();
  };
  const wasFetched = !options.html && !options.file;
  const mayPaste = wasFetched && CURED_BY_PASTING.test(problem.code);
  return [
    problemNotice(problem),
    el(
      "p.row",
      mayPaste && el("button.small", { onclick }, "Paste the page’s HTML instead"),
      codeButton("scrape", options),
    ),
  ];
}
