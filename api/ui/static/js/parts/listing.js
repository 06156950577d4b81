// One of the API's lists, fetched a page at a time.

import { get } from "../api.js";
import { el, fill } from "../dom.js";
import { actionButton } from "../presses.js";
import { attempt, waiting } from "./notices.js";

const PAGE_SIZE = 50;
const latest = new WeakMap();

/** As `loadListing`, with any problem shown in `place`. */
export const showListing = (place, path, options) =>
  attempt(place, () => loadListing(place, path, options));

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
    fill(foot, cursor && actionButton("button", "Show more", () => load({ cursor }), foot));
    return items;
  }

  const items = await load();
  // A slow answer must not replace that to a later question.
  if (latest.get(place) === list) fill(place, items.length ? [list, foot] : nothing);
  return items;
}
