// A page's blocks: which were kept, and why each of the others was dropped.

import { el } from "../dom.js";
import { dotted, percent, words } from "../format.js";
import { badge, empty } from "../parts/notices.js";
import { pager } from "../parts/pager.js";
import { entry } from "../parts/tables.js";
import { actionButton } from "../presses.js";

// For each reason: what such blocks are, and why one of them is not content.
const REASONS = {
  model: [
    "clutter",
    ({ score }) => `It looks like clutter: ${percent(score)} likely to be content`,
  ],
  landmarks: [
    "navigation or margins",
    () => "The page marks it as navigation, a margin or a control",
  ],
  hidden: ["hidden text", () => "The page hides it from its readers"],
  comments: ["comments", () => "It is a reader’s comment, and is under Comments"],
  copy: ["copies for other screens", () => "It is a second copy, for another size of screen"],
  site_chrome: ["site chrome", () => "The site repeats it on many pages"],
  block_ads: ["ads", () => "It is an ad or a cookie notice"],
  include_selectors: ["unselected", () => "It is outside what “Keep only” matches"],
};

export const droppedAs = (reason) => REASONS[reason]?.[0] ?? words(reason);

const verdict = ({ kept }) => (kept ? "kept" : "dropped");
const why = (block) => block.reason && (REASONS[block.reason]?.[1](block) ?? words(block.reason));

/** `keep` takes a dropped block's selector and place. The list opens at the place `first`. */
export function blockList(blocks, { keep, first } = {}) {
  function row(block) {
    const position = blocks.indexOf(block);
    const about = [
      block.reason && el("div", `${why(block)}.`),
      dotted(block.kind, block.landmark && `in ${block.landmark}`),
      block.selector && [" · ", el("code", block.selector)],
    ];
    const keeper =
      keep &&
      block.selector &&
      actionButton("button.small", "Keep", () => keep(block.selector, position));
    if (keeper) keeper.title = "Read the page again, keeping this block and those like it";
    const line = entry(block.text || block.markdown, about, badge(verdict(block)), keeper);
    line.classList.add("block", verdict(block));
    if (position === first) line.tabIndex = -1;
    return line;
  }

  const text = (block) => dotted(verdict(block), block.kind, why(block), block.text);
  const nothing = empty("No blocks", "The page has no text.");
  return pager({ items: () => blocks, row, text, nothing, first }).element;
}
