// One of the API's lists, fetched a page at a time.

import { get } from "../api.js";
import { $, el, fill } from "../dom.js";
import { poll } from "../polling.js";
import { actionButton } from "../presses.js";
import { attempt, waiting } from "./notices.js";

const PAGE_SIZE = 50;
const REFRESH_MS = 5000;
const latest = new WeakMap();

/** As `loadListing`, with any problem shown in `place`. */
export const showListing = (place, path, options) =>
  attempt(place, () => loadListing(place, path, options));

/**
 * As `loadListing`, and again while an item `isBusy`. `describe` gives the path and the options.
 * Returns a function that loads the list at once.
 */
export function followListing(place, describe, isBusy) {
  let shown;
  return poll($("#trouble"), async () => {
    const { path, ...options } = describe();
    // A list is left alone while someone is using it, or has paged further.
    const isInUse = place.matches(":focus-within") || $("ul", place)?.children.length > PAGE_SIZE;
    if (path === shown && isInUse) return REFRESH_MS;
    const items = await loadListing(place, path, options);
    shown = path;
    return items.some(isBusy) && REFRESH_MS;
  });
}

/** `load` adds rows to the list, and the keyboard goes on from the first of them. */
export function moreButton(list, load) {
  const trouble = el("div");
  async function showMore() {
    const before = list.children.length;
    await load();
    list.children[before]?.querySelector("a, button")?.focus();
  }
  return [trouble, actionButton("button", "Show more", showMore, trouble)];
}

/** Fills `place`, and resolves to the first items. `row` draws one, knowing those beside it. */
export async function loadListing(place, path, { query, row, nothing }) {
  const list = el("ul.entries");
  const foot = el("div.foot");
  latest.set(place, list);
  if (!place.hasChildNodes()) fill(place, waiting("Loading"));

  async function load(position) {
    const { items, next_cursor: cursor } = await get(path, {
      ...query,
      ...position,
      limit: PAGE_SIZE,
    });
    list.append(...items.map((item) => row(item, items)));
    fill(foot, cursor && moreButton(list, () => load({ cursor })));
    return items;
  }

  const items = await load();
  // A slow answer must not replace that to a later question.
  if (latest.get(place) === list) fill(place, items.length ? [list, foot] : nothing);
  return items;
}
