// Markdown from the web, laid out. The server parses it, and only these tags are ever made.

import { call } from "../api.js";
import { el, fill } from "../dom.js";
import { count } from "../format.js";
import { remoteLink, remoteUrl } from "./links.js";
import { attempt, empty, waiting } from "./notices.js";

const TAGS = new Set(
  "p h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code em strong s sub sup br hr table thead tbody tr th td".split(
    " ",
  ),
);
const CHILDLESS = new Set(["br", "hr", "img"]);
const DEEPEST = 100;
const LONGEST = Number(document.body.dataset.longestPreview);

export function markdownView(markdown) {
  if (!markdown.trim()) return empty("No text", "This part of the page is empty.");
  const view = el("div.stack", waiting("Laying out"));
  const end = endOfFirstPart(markdown);
  attempt(view, async () => {
    const part = { markdown: markdown.slice(0, end).toWellFormed(), is_cut: end < markdown.length };
    const { steps, carried } = await call("POST", "/ui/preview", part);
    const prose = build(steps);
    const onclick = () => more.replaceWith(markdownView(carried + markdown.slice(end)));
    const more = el("p", el("button", { onclick }, "Show the next part"));
    fill(view, imageOffer(prose), prose, part.is_cut && more);
  });
  return view;
}

/** The server then moves the cut to the edge of a block. */
function endOfFirstPart(markdown) {
  if (markdown.length <= LONGEST) return markdown.length;
  const places = ["\n", " "].map((mark) => markdown.lastIndexOf(mark, LONGEST - 1) + 1);
  return places.find((place) => place > LONGEST / 2) ?? LONGEST;
}

function build(steps) {
  const open = [{ element: el("article.prose", { dir: "auto" }) }];
  for (const step of steps) {
    const parent = open.at(-1).element;
    if (typeof step === "string") {
      parent.append(step);
    } else if (step[0] === "/") {
      const depth = open.findLastIndex(({ tag }) => tag === step[1]);
      if (depth > 0) open.length = depth;
    } else if (open.length < DEEPEST) {
      const element = parent.appendChild(elementOf(...step));
      if (!CHILDLESS.has(step[0])) open.push({ tag: step[0], element });
    }
  }
  return open[0].element;
}

function elementOf(tag, { href, src, alt, start }) {
  if (tag === "a") return remoteLink(href, "");
  if (tag === "img") return el("span.unloaded", { "data-src": remoteUrl(src) }, alt || "Image");
  return el(TAGS.has(tag) ? tag : "span", { start });
}

/** Loading an image tells its host who is looking, so that waits for a click. */
function imageOffer(prose) {
  const places = prose.querySelectorAll(".unloaded[data-src]");
  const load = ({ target }) => {
    for (const place of places) {
      place.replaceWith(
        el("img", { loading: "lazy", alt: place.textContent, src: place.dataset.src }),
      );
    }
    target.parentElement.remove();
  };
  const label = `Load ${count(places.length, "remote image")}`;
  return places.length > 0 && el("p", el("button.small", { onclick: load }, label));
}
