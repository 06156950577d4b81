// Search inside a job's pages.

import { get } from "../api.js";
import { el, fill } from "../dom.js";
import { count, shortUrl } from "../format.js";
import { onSubmit } from "../forms.js";
import { remoteLink } from "../parts/links.js";
import { empty, waiting, warningNotices } from "../parts/notices.js";

const LIMIT = 10;

export function passageSearch({ id, kind }) {
  const label = "Search these pages";
  const box = el("input.grow", {
    name: "query",
    type: "search",
    "aria-label": label,
    placeholder: `${label}: some words, or a question`,
  });
  const form = el("form.row.unbroken", { role: "search" }, box, el("button.primary", "Search"));
  const found = el("div.stack");

  async function search({ query }) {
    if (!query) return;
    fill(found, waiting("Searching"));
    const { results, warnings } = await get(`/v1/${kind}/${id}/search`, { query, limit: LIMIT });
    const size = `${results.length < LIMIT ? "" : "The best "}${count(results.length, "passage")}`;
    fill(
      found,
      warningNotices(warnings),
      results.length
        ? [el("p.muted", { role: "status" }, size), el("ul.entries", results.map(row))]
        : empty("No passage has these words", "Try other words, or fewer."),
    );
  }

  onSubmit(form, search, found);
  box.addEventListener("input", () => box.value || fill(found));
  return el("div.stack", form, found);
}

const row = ({ url, title, headings, text, highlights }) =>
  el(
    "li.passage",
    el("h3", remoteLink(url, headings.join(" › ") || title || "Untitled page")),
    el("p.muted.small", shortUrl(url)),
    el("p.snippet", { dir: "auto" }, marked(text, highlights)),
  );

/** The spans count characters, where a string counts halves of some. */
function marked(text, spans) {
  const characters = [...text];
  const edges = [0, ...spans.flat(), characters.length];
  return edges.slice(1).map((end, index) => {
    const part = characters.slice(edges[index], end).join("");
    return index % 2 ? el("mark", part) : part;
  });
}
