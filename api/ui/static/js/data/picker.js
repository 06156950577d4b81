// Making an `extract_schema` by choosing values in a page's blocks.

import { call } from "../api.js";
import { $, el, fill } from "../dom.js";
import { addressOf, onSubmit } from "../forms.js";
import { empty, toast, waiting, warningNotices } from "../parts/notices.js";
import { pager } from "../parts/pager.js";
import { copyButton } from "../parts/saving.js";
import { folded, json } from "../parts/tables.js";
import { pageTable } from "./table.js";

const MONEY = /^\p{Sc}\s?[\d.,\s]+$|^[\d.,\s]+\p{Sc}$/u;
const ADVICE =
  "Choose each value that you want, and Lacewing learns to find it on the site’s other pages. " +
  "For a list, choose its first two entries and give their values the same names.";
// The types within a group are easily taken for one another.
const PAGE_TYPES = [
  ["product"],
  ["collection", "listing"],
  ["article", "documentation", "forum", "service"],
];
const pickers = new WeakMap();

/** Learning reads the page again, so it needs one that was fetched. */
export const canPick = ({ url, blocks, strategy }) => url && blocks && strategy !== "supplied";

/** A page has one picker, so that the choices outlast a visit to another tab. */
export function fieldPicker(page) {
  if (!pickers.has(page)) pickers.set(page, makePicker(page));
  return pickers.get(page);
}

function makePicker(page) {
  const [chosen, outcome] = [el("ul.stack"), el("div.stack")];
  const other = el("input", { inputmode: "url", autocapitalize: "off", spellcheck: "false" });
  const form = el(
    "form.stack",
    { hidden: true },
    chosen,
    el("label.field", "Another page to try them on", other, el("small", "You may leave this out.")),
    el("div.row", el("button.primary", "Learn these fields")),
  );
  const update = () => (form.hidden = !chosen.children.length);

  function choose(text, suggestion) {
    const name = suggestion || `field_${chosen.children.length + 1}`;
    const remove = () => (row.remove(), update(), $("input", view).focus());
    const row = chosen.appendChild(chosenRow(name, text, remove));
    update();
    toast(`Added as “${name}”`);
  }

  async function learn() {
    const values = valuesOf([...chosen.children].map(pairOf));
    const tried = other.value.trim();
    const pages = [{ url: page.url, values }, ...(tried ? [{ url: tried }] : [])];
    // Selectors hold only for the page as it was read: with its scripts run, or without.
    const mode = page.strategy === "static" ? {} : { mode: page.strategy };
    fill(outcome, waiting("Learning"));
    const learnt = await call("POST", "/v1/learn", { pages, ...mode });
    fill(outcome, learntView(learnt, { url: page.url, ...mode }, page.page_type));
  }

  onSubmit(form, learn, outcome);
  const view = el("div.stack", el("p.muted", ADVICE), valueList(page, choose), form, outcome);
  return view;
}

/** The main content comes first. A table has a line for each row, and a value for each cell. */
function valueList({ blocks }, choose) {
  const ordered = blocks.toSorted((a, b) => b.kept - a.kept).filter(({ text }) => text);
  const lines = ordered.flatMap(({ kind, text, markdown }) =>
    kind === "table"
      ? text.split("\n").map((row) => ({ cells: row.split("\t") }))
      : { cells: [text], isTitle: markdown.startsWith("# ") },
  );
  const button = (text, name) =>
    text && el("button.value", { type: "button", onclick: () => choose(text, name) }, text);
  const row = (line) =>
    el(
      "li.row",
      line.cells.map((text, index) => button(text, suggestedName(line, index))),
    );
  const text = ({ cells }) => cells.join(" ");
  const nothing = empty("No values", "The page has no text.");
  const { element } = pager({ items: () => lines, row, text, nothing });
  element.classList.add("values");
  return element;
}

function suggestedName({ cells, isTitle }, index) {
  const label = cells.length === 2 && index === 1 && cells[0].match(/[\p{L}\p{M}\p{N}]+/gu);
  if (label) return label.slice(0, 4).join("_").toLowerCase();
  return isTitle ? "title" : MONEY.test(cells[index]) && "price";
}

function chosenRow(name, value, onclick) {
  const valueBox = el("textarea", { rows: 1, required: true, "aria-label": "Value" }, value);
  return el(
    "li.chosen",
    el("input", { value: name, required: true, "aria-label": "Name", autocapitalize: "off" }),
    valueBox,
    el("button.small", { type: "button", onclick }, "Remove"),
  );
}

const pairOf = (row) => [$("input", row).value.trim(), $("textarea", row).value.trim()];

/** A name that comes again makes a list. Several such names make one list of objects. */
function valuesOf(pairs) {
  const groups = [...Map.groupBy(pairs, ([name]) => name)];
  const lists = groups.map(([name, its]) => [name, its.map(([, value]) => value)]);
  const repeated = lists.filter(([, values]) => values.length > 1);
  const single = lists.filter(([, values]) => values.length === 1).map(([n, [v]]) => [n, v]);
  const areRows = repeated.length > 1 && new Set(repeated.map(([, its]) => its.length)).size === 1;
  if (!areRows) return Object.fromEntries([...single, ...repeated]);
  const item = (_, index) => Object.fromEntries(repeated.map(([name, its]) => [name, its[index]]));
  return Object.fromEntries([...single, ["items", repeated[0][1].map(item)]]);
}

/** On another sort of page, such as a shop's category, the same selectors find wrong values. */
const typesLike = (type) => PAGE_TYPES.find((group) => group.includes(type)) ?? [];

function learntView({ extract_schema: schema, pages, warnings }, reading, type) {
  const names = Object.keys(schema);
  if (!names.length) return warningNotices(warnings);
  const options = { ...reading, extract_schema: JSON.stringify(schema) };
  const link = (label, path, more) =>
    el("a.button.small", { href: addressOf(path, { ...options, ...more }) }, label);
  return [
    warningNotices(warnings),
    el("h2", { role: "status" }, "What these fields give"),
    pages.map((page) => [el("p.muted.small", page.url), pageTable(page, "items")]),
    el(
      "div.row",
      link("Crawl the site for them", "/", {
        kind: "site",
        whole_site: true,
        extract_page_types: typesLike(type),
      }),
      link("Watch them", "/monitors"),
      copyButton("Copy the schema", () => options.extract_schema),
    ),
    folded("The schema", null, json(schema)),
  ];
}
