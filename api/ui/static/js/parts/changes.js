// What a monitor's check found.

import { el, fill } from "../dom.js";
import { count } from "../format.js";
import { remoteLink } from "./links.js";
import { badge } from "./notices.js";
import { table } from "./tables.js";

const MOST_PAGES_OPEN = 5;
const FIRST_LINES = 100;
const TAGS = { "-": "del", "+": "ins" };

export function changesOf(check) {
  const pages = ["added", "removed", "modified"].flatMap((change) =>
    (check[change] ?? []).map((page) => ({ ...page, change })),
  );
  return [
    differences(check),
    pages.map((page) => pageChange(page, pages.length <= MOST_PAGES_OPEN)),
  ];
}

function pageChange(page, open) {
  const head = [badge(page.change), " ", remoteLink(page.url, page.title || page.url)];
  if (!page.diff && !page.fields) return el("p", head);
  // A site's check may hold thousands of diffs, so each is drawn when it is opened.
  const ontoggle = ({ target }) => target.children[1] || target.append(differences(page));
  return el("details.folded", { open, ontoggle }, el("summary", el("span", head)));
}

export function differences({ diff, fields }) {
  const shown = (value) => JSON.stringify(value ?? null);
  const rows = Object.entries(fields ?? {}).map(([path, values]) => [
    el("code", path),
    el("del", shown(values.old)),
    el("ins", shown(values.new)),
  ]);
  return el(
    "div.stack",
    rows.length > 0 && table(["Field", "Was", "Now"], rows),
    diff && diffView(diff),
  );
}

function diffView(diff) {
  // The first two lines only name the sides.
  const lines = diff.trimEnd().split("\n").slice(2);
  const tally = (sign) => lines.filter((line) => line.startsWith(sign)).length;
  const label = `${count(tally("+"), "line")} added, ${tally("-")} removed`;
  const partners = partnersOf(lines);
  const draw = (line, index) => diffLine(line, lines[partners.get(index)]);
  const onclick = () => fill(view, lines.map(draw));
  const more =
    lines.length > FIRST_LINES &&
    el("button.plain", { onclick }, `Show all ${count(lines.length, "line")}`);
  const view = el("div.diff", { role: "group", "aria-label": label });
  return fill(view, lines.slice(0, FIRST_LINES).map(draw), more && el("div.hunk", more));
}

/** Where some lines give way to as many others, each has a partner. Both are given by place. */
function partnersOf(lines) {
  const partners = new Map();
  const signs = lines.map((line) => line[0] ?? " ").join("");
  for (const { 1: removed, 2: added, index } of signs.matchAll(/(-+)(\+*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + added.length; at++) {
      partners.set(at, at + added.length).set(at + added.length, at);
    }
  }
  return partners;
}

function diffLine(line, partner) {
  const hunk = line.match(/^@@ .* \+(\d+)/);
  if (hunk) return el("div.hunk", `Line ${hunk[1]}`);
  const text = line.slice(1);
  return el(TAGS[line[0]] ?? "div", partner ? withDifferenceMarked(text, partner.slice(1)) : text);
}

/** A line may be a whole paragraph, so the words from its first change to its last stand out. */
function withDifferenceMarked(text, other) {
  const [ours, theirs] = [text, other].map((line) => line.split(/(\s+)/));
  const shortest = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shortest && ours[head] === theirs[head]) head++;
  while (head + tail < shortest && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const end = ours.length - tail;
  return [
    ours.slice(0, head).join(""),
    el("mark", ours.slice(head, end).join("")),
    ours.slice(end).join(""),
  ];
}
