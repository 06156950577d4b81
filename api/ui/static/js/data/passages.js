// Search inside a job's pages.

import { get } from "../api.js";
import { el, fill } from "../dom.js";
import { count, shortUrl } from "../format.js";
import { onSubmit } from "../forms.js";
import { remoteLink } from "../parts/links.js";
import { empty, waiting, warningNotices } from "../parts/notices.js";
import { folded } from "../parts/tables.js";

const LIMIT = 10;
const EXCERPT = { length: 320, lead: 60 };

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

function row({ url, title, headings, text, highlights }) {
  // The spans count characters, where a string counts halves of some.
  const characters = [...text];
  const [from, to] = excerptOf(characters, highlights);
  const excerpt = marked(characters, highlights, from, to);
  const more = to < characters.length;
  const snippet = el("p.snippet", { dir: "auto" }, from > 0 && "…", excerpt, more && "…");
  const whole = el("p.snippet.whole", { dir: "auto" }, marked(characters, highlights));
  return el(
    "li.passage",
    el("h3", remoteLink(url, headings.join(" › ") || title || "Untitled page")),
    el("p.muted.small", shortUrl(url)),
    snippet,
    (from > 0 || more) && folded("The whole passage", null, whole),
  );
}

/** The start and end of the stretch that has the most different words of the query. */
function excerptOf(characters, spans) {
  if (characters.length <= EXCERPT.length) return [0, characters.length];
  const variety = (start) => {
    const within = spans.filter(([at]) => at >= start && at < start + EXCERPT.length / 2);
    return new Set(
      within.map((span) =>
        characters
          .slice(...span)
          .join("")
          .toLowerCase(),
      ),
    ).size;
  };
  const [best = 0] = spans.map(([start]) => start).sort((a, b) => variety(b) - variety(a));
  const early = Math.max(0, best - EXCERPT.lead);
  const from = early && early + characters.slice(early, best).indexOf(" ") + 1;
  return [from, Math.min(from + EXCERPT.length, characters.length)];
}

function marked(characters, spans, from = 0, to = characters.length) {
  const edges = [from, ...spans.filter(([start, end]) => start >= from && end <= to).flat(), to];
  return edges.slice(1).map((end, index) => {
    const part = characters.slice(edges[index], end).join("");
    return index % 2 ? el("mark", part) : part;
  });
}
