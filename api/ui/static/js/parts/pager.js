// A long list that is held in memory. However long it is, only one page of it is in the DOM.

import { el, fill, setText } from "../dom.js";
import { decoded, number } from "../format.js";
import { empty } from "./notices.js";

const PAGE_SIZE = 50;

const folded = (text) => decoded(text).normalize("NFKC").toLowerCase();

/**
 * `items` gives the list as it is now, `row` draws an item, and the filter searches its `text`.
 * It opens on the page that has the item at the place `first`.
 */
export function pager({ items, row, text, nothing, first = 0 }) {
  let start = first - (first % PAGE_SIZE);
  let drawn = new Map();
  const filter = el("input.grow", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter",
  });
  const range = el("span.muted.small");
  const turner = (label, sign, step) =>
    el("button.small", { "aria-label": label, onclick: () => turnTo(start + step) }, sign);
  const [back, next] = [turner("Previous", "‹", -PAGE_SIZE), turner("Next", "›", PAGE_SIZE)];
  const controls = el("div.row.unbroken", filter, range, back, next);
  const list = el("ul.entries");
  const blank = el("div");
  const noMatch = empty("No match", "Nothing in this list has that text.");
  filter.addEventListener("input", () => turnTo(0));

  function turnTo(position) {
    start = position;
    refresh();
  }

  function refresh() {
    const all = items();
    const wanted = folded(filter.value.trim());
    const found = wanted ? all.filter((item) => folded(text(item)).includes(wanted)) : all;
    start = Math.max(0, Math.min(start, (Math.ceil(found.length / PAGE_SIZE) - 1) * PAGE_SIZE));
    const shown = found.slice(start, start + PAGE_SIZE);
    const end = start + shown.length;
    setText(range, end ? `${number(start + 1)}–${number(end)} of ${number(found.length)}` : "");
    back.disabled = start === 0;
    next.disabled = end >= found.length;
    controls.hidden = !all.length;
    fill(blank, !end && (all.length ? noMatch : nothing));
    draw(shown);
  }

  /** Rows that stay are not touched, so that they keep the focus and the selection. */
  function draw(shown) {
    const rows = new Map(shown.map((item) => [item, drawn.get(item) ?? row(item)]));
    for (const [item, element] of drawn) if (!rows.has(item)) element.remove();
    [...rows.values()].forEach((element, index) => {
      if (list.children[index] !== element)
        list.insertBefore(element, list.children[index] ?? null);
    });
    drawn = rows;
  }

  refresh();
  return { element: el("div.stack", controls, list, blank), refresh };
}
