// What a crawl has learnt about its site.

import { $, el, fill } from "../dom.js";
import { dotted, percent } from "../format.js";
import { discoveryCard } from "../parts/discovery.js";
import { bars, folded } from "../parts/tables.js";

const FILE_KINDS = ["pdf", "document", "image", "other_file"];

/** Returns a function that takes each event. */
export function survey() {
  const sitemaps = new Map();
  let robots = null;
  return (event) => {
    if (event.type === "analysis") fill($("#technologies"), technologyCard(event));
    if (event.type !== "discovery") return;
    // Sitemaps are read a few at a time, each lot with an event of its own.
    robots = event.robots ?? robots;
    for (const sitemap of event.sitemaps) sitemaps.set(sitemap.url, sitemap);
    const card = discoveryCard({ robots, sitemaps: [...sitemaps.values()] });
    const before = $("#discovery").querySelectorAll("details");
    card.querySelectorAll("details").forEach((row, index) => (row.open = before[index]?.open));
    fill($("#discovery"), card);
  };
}

export function kindsCard(kinds) {
  const files = FILE_KINDS.reduce((sum, kind) => sum + (kinds[kind] ?? 0), 0);
  const note =
    "This site links to more files than pages. The option Documents reads PDFs and Office files.";
  return el(
    "section.card",
    el("h2", "URLs by kind"),
    bars(kinds),
    files > (kinds.page ?? 0) && el("p.muted", note),
  );
}

function technologyCard({ technologies, render_required, render_loses_content }) {
  const row = ({ name, category, confidence, evidence }) =>
    folded(
      name,
      dotted(category, percent(confidence)),
      evidence.map((clue) => el("p", el("code", clue))),
    );
  return el(
    "section.card",
    el("h2", "Technologies"),
    technologies.length ? technologies.map(row) : el("p.muted", "None was recognised."),
    el(
      "p.muted",
      render_required
        ? "The first page needs a browser."
        : "The first page reads without a browser.",
      render_loses_content && " Rendering loses some of its text.",
    ),
  );
}
