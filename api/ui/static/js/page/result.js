// A page in each form that it has: after a page run, and in a job's drawer.

import { canPick, fieldPicker } from "../data/picker.js";
import { pageTable } from "../data/table.js";
import { el } from "../dom.js";
import { capital, number, shortUrl, words } from "../format.js";
import { readLink, remoteLink } from "../parts/links.js";
import { markdownView } from "../parts/markdown.js";
import { badge, empty, warningNotices } from "../parts/notices.js";
import { pager } from "../parts/pager.js";
import { copyButton, fileName, saveButton } from "../parts/saving.js";
import { entry, facts, json, source, table } from "../parts/tables.js";
import { tabs } from "../parts/tabs.js";
import { blockList } from "./blocks.js";

const MOST_TABLE_ROWS = 500;
const BLOCKS_TAB = 2;

/**
 * `notes` stand under the title. `actions` makes what stands beside Copy and Download, from a
 * function that names the format on show. `blocks` are the options of `blockList`.
 */
export function pageView(page, { notes, actions, blocks } = {}) {
  const contentOnly = el("input", {
    type: "checkbox",
    checked: true,
    onchange: () => view.refresh(),
  });
  const hasBoth = "markdown" in page && "full_markdown" in page;
  const format = () => (contentOnly.checked ? "markdown" : "full_markdown");
  const text = () => page[format()] ?? page.full_markdown ?? page.text ?? "";
  const forms = formsOf(page, text, blocks);
  const first = blocks?.first === undefined ? 0 : BLOCKS_TAB;
  const view = tabs("Forms of the page", forms, first);
  const tools = el(
    "div.row",
    hasBoth && el("label.switch.grow", contentOnly, el("span", "Content only")),
    copyButton("Copy", text),
    saveButton("Download", fileName(page.url, "md"), text),
    saveButton("JSON", fileName(page.url, "json"), () => JSON.stringify(page, null, 2)),
    actions?.(format),
  );
  return [heading(page), notes, warningNotices(page.warnings), tools, view.element];
}

function heading({ url, metadata, page_type }) {
  return el(
    "header.page-heading",
    el("h1", { dir: "auto" }, metadata.title || "Untitled page"),
    el("p.row.muted", badge(page_type), url && remoteLink(url, shortUrl(url))),
  );
}

function formsOf(page, text, blockOptions) {
  const counted = (label, items) => [label, " ", el("span.count", number(items.length))];
  const { links, tables, blocks, structured_data, screenshot, comments_markdown: comments } = page;
  const declared = structured_data && Object.values(structured_data).flat();
  return [
    ["Rendered", () => markdownView(text())],
    ["Source", () => source(text())],
    blocks && [counted("Blocks", blocks), () => blockList(blocks, blockOptions)],
    ["Metadata", () => metadataOf(page)],
    links && [counted("Links", links), () => linkList(links)],
    tables && [counted("Tables", tables), () => tableList(tables)],
    declared && [
      counted("Data", declared),
      () => (declared.length ? json(structured_data) : noData()),
    ],
    page.json_source && ["Model's JSON", () => json(page.json)],
    page.product && ["Product", () => pageTable(page, "products")],
    page.records?.length && [counted("Records", page.records), () => pageTable(page, "records")],
    page.extracted && ["Fields", () => pageTable(page, "items")],
    canPick(page) && ["Pick fields", () => fieldPicker(page)],
    comments && ["Comments", () => markdownView(comments)],
    page.summary && ["Summary", () => el("p.prose", page.summary)],
    screenshot && ["Screenshot", () => screenshotOf(screenshot, page.url)],
  ]
    .filter(Boolean)
    .map(([label, show]) => ({ label, show }));
}

function metadataOf(page) {
  const { url, requested_url, target_status, content_type, strategy, extracted_at, content_hash } =
    page;
  const fetched = {
    url,
    requested_url,
    target_status,
    content_type,
    strategy,
    extracted_at,
    content_hash,
  };
  const pairs = Object.entries({ ...page.metadata, ...fetched });
  return facts(pairs.map(([name, value]) => [capital(words(name)).replace(/url/i, "URL"), value]));
}

function linkList(links) {
  return pager({
    items: () => links,
    row: ({ url, text, is_internal }) =>
      entry(remoteLink(url, text || url), url, !is_internal && badge("external"), readLink(url)),
    text: ({ url, text }) => `${text} ${url}`,
    nothing: empty("No links", "The page links to no other."),
  }).element;
}

function tableList(tables) {
  if (!tables.length) return empty("No tables", "The page’s content has no table of data.");
  const one = ({ headers, rows, caption }) => [
    table(headers, rows.slice(0, MOST_TABLE_ROWS), caption),
    rows.length > MOST_TABLE_ROWS &&
      el(
        "p.muted",
        `The first ${MOST_TABLE_ROWS} of ${number(rows.length)} rows. The JSON has them all.`,
      ),
  ];
  return el("div.stack", tables.map(one));
}

const noData = () =>
  empty("No structured data", "The page declares no JSON-LD, microdata, Open Graph or RDFa.");

function screenshotOf({ format, data, width, height, truncated }, url) {
  const bytes = () => Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
  const size = `${number(width)} × ${number(height)} pixels`;
  const src = `data:image/${format};base64,${data}`;
  return el(
    "div.stack",
    el(
      "p.row",
      el("span.muted.grow", size, truncated && ". The page is longer, so its end is cut off."),
      saveButton("Save the screenshot", fileName(url, format), bytes),
    ),
    el("img.screenshot", { src, alt: "The page in the browser", width, height }),
  );
}
