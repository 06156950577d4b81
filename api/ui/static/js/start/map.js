// The run of a map.

import { call } from "../api.js";
import { el, fill, setTitle } from "../dom.js";
import { count, shortUrl } from "../format.js";
import { discoveryCard } from "../parts/discovery.js";
import { readLink, remoteLink } from "../parts/links.js";
import { badge, empty, waiting, warningNotices } from "../parts/notices.js";
import { pager } from "../parts/pager.js";
import { copyButton, fileName, saveButton } from "../parts/saving.js";
import { codeButton } from "../parts/snippets.js";
import { entry } from "../parts/tables.js";
import { keepRun } from "../runs.js";

function mapView(map, options) {
  const asText = () => map.links.map(({ url }) => `${url}\n`).join("");
  const row = ({ url, source, lastmod }) =>
    entry(
      remoteLink(url, shortUrl(url)),
      lastmod && `Modified ${lastmod}`,
      badge(source),
      readLink(url),
    );
  const nothing = empty("No URLs", "Try the site’s front page, or allow subdomains under Options.");
  const list = pager({ items: () => map.links, row, text: ({ url }) => url, nothing });
  return [
    el(
      "header.heading",
      el(
        "div",
        el("h1", count(map.count, "URL")),
        el("p.muted", `Found from ${shortUrl(map.url)}`),
      ),
      el(
        "div.row",
        copyButton("Copy", asText),
        saveButton("Download", fileName(map.url, "txt"), asText),
        codeButton("map", options),
      ),
    ),
    warningNotices(map.warnings),
    el("div.columns.reversed", list.element, el("aside", discoveryCard(map.discovery))),
  ];
}

export async function showMapRun(place, options, { outcome, signal }) {
  setTitle(`Map of ${shortUrl(options.url)}`);
  fill(place, waiting("Reading robots.txt, sitemaps and links"));
  const map = outcome?.map ?? (await call("POST", "/v1/map", options));
  if (signal.aborted) return;
  keepRun({ outcome: { options, map } });
  fill(place, mapView(map, options));
}
