// Products, records and other fields as a table, with its downloads.

import { call, get, send } from "../api.js";
import { el, fill } from "../dom.js";
import { count, shortUrl } from "../format.js";
import { remoteLink, remoteUrl } from "../parts/links.js";
import { attempt, empty, waiting } from "../parts/notices.js";
import { fileName, saveAnswer } from "../parts/saving.js";
import { table } from "../parts/tables.js";
import { poll } from "../polling.js";
import { actionButton } from "../presses.js";

const REFRESH_MS = 3000;
const FILES = { csv: "CSV", xlsx: "Excel", parquet: "Parquet" };
// For each kind of row: the member of a page that holds it, and why there may be none.
const KINDS = {
  products: ["product", "A product comes from a page that offers one thing for sale."],
  records: ["records", "Records come from a page’s main list or table."],
  items: ["extracted", "No field has a value."],
};

/** The table of one page. `rows` is a key of KINDS. */
export function pageTable(page, rows) {
  const [member] = KINDS[rows];
  const body = { rows, url: page.url, [member]: page[member] };
  const file = (format) => send("POST", "/ui/table", { body: { ...body, format } });
  const view = el("div.stack", waiting("Loading"));
  attempt(view, async () => {
    const found = await call("POST", "/ui/table", body);
    fill(view, found.rows.length ? tableView(found, file, page.url) : nothing(rows));
  });
  return view;
}

/** The table of a job, which grows while the job runs and the table is on the screen. */
export function jobTable({ id, kind, url, options }, rows) {
  const file = (format) => send("GET", `/v1/${kind}/${id}/export`, { query: { format, rows } });
  const [trouble, view] = [el("div"), el("div.stack", waiting("Loading"))];
  let drawn;
  poll(trouble, async () => {
    if (drawn && !view.isConnected) return;
    if (drawn && view.matches(":focus-within")) return REFRESH_MS;
    const found = await get(`/ui/table/${id}`, { rows });
    if (drawn !== (drawn = JSON.stringify(found))) {
      const blank = found.is_open ? waiting("Waiting for the first row") : nothing(rows);
      const hasRows = found.rows.length || found.has_more;
      fill(view, hasRows ? tableView(found, file, url ?? options.spider ?? id) : blank);
    }
    return found.is_open && !found.has_more && REFRESH_MS;
  });
  return el("div.stack", trouble, view);
}

const nothing = (rows) => empty(`No ${rows}`, KINDS[rows][1]);

function tableView({ columns, rows, has_more }, file, name) {
  const trouble = el("div");
  const button = ([format, label]) => {
    const work = () => saveAnswer(fileName(name, format), file(format));
    const made = actionButton("button.small", label, work, trouble);
    made.ariaLabel = `Download ${label}`;
    return made;
  };
  const size = count(rows.length, "row");
  const summary = has_more ? `The first ${size}. A download has them all.` : size;
  return [
    el("div.heading", el("span.muted", summary), el("div.row", Object.entries(FILES).map(button))),
    trouble,
    dataTable(columns, rows),
  ];
}

/** One row reads better downwards. */
function dataTable(columns, rows) {
  const cells = rows.map((row) => row.map(cellOf));
  const downwards = () => columns.map((name, index) => [name, cells[0][index]]);
  const view = rows.length === 1 ? table(["Field", "Value"], downwards()) : table(columns, cells);
  view.classList.add("data", rows.length === 1 ? "fields" : "rows");
  return view;
}

function cellOf(value) {
  const text = typeof value === "string" ? value : JSON.stringify(value ?? undefined);
  const isLink = /^https?:\S+$/.test(text) && remoteUrl(text);
  const isBrief = isLink || /^[[{]/.test(text);
  const content = isLink ? remoteLink(text, shortUrl(text)) : text;
  return el(isBrief ? "div.brief" : "div", { dir: "auto", title: text }, content);
}
