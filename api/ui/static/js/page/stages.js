// The stages of a page run. One that has not begun is not drawn.

import { el, fill, withShare } from "../dom.js";
import { capital, count, dotted, duration, largestFirst, number, percent } from "../format.js";
import { warningNotices } from "../parts/notices.js";
import { folded } from "../parts/tables.js";
import { droppedAs } from "./blocks.js";

const KINDS = { item: "list item", code: "code block", math: "formula" };
const STRATEGIES = {
  static: "Over plain HTTP",
  dynamic: "Through the browser",
  union: "Plain HTTP and browser, merged",
  supplied: "From what you gave, with no fetch",
};

const note = (...content) => el("p.muted", content);
const tally = (counts, say) =>
  largestFirst(counts)
    .map((pair) => say(...pair))
    .join(", ");
const dropped = (method, n) => `${number(n)} as ${droppedAs(method)}`;

// For each event: the stage's name, its main figure, and its details.
const STAGES = {
  resolve: (event) => [
    "Get the text",
    count(event.union_chars, "character"),
    event.rendered_chars !== null && bothWays(event),
    event.render_error && warningNotices([event.render_error]),
  ],
  parse: (event) => [
    "Split into blocks",
    dotted(count(event.blocks, "block"), count(event.words, "word")),
    note(tally(event.kinds, (kind, n) => count(n, KINDS[kind] ?? kind))),
    event.dom_order_differs && note("In the order shown on screen, which is not the markup’s."),
  ],
  classify: (event) => [
    "Tell the type",
    dotted(capital(event.page_type), event.confidence && `${percent(event.confidence)} sure`),
    event.reasons.length > 0 &&
      folded(
        "Why",
        event.runner_up && `runner-up: ${event.runner_up}`,
        event.reasons.map((reason) => note(`${capital(reason)}.`)),
      ),
  ],
  select: ({ kept, total, methods }) => [
    "Choose the content",
    `Kept ${number(kept)} of ${count(total, "block")}`,
    withShare(el("span.bar"), kept / total),
    kept < total && note("Dropped ", tally(methods, dropped)),
  ],
  done: (page) => [
    "Done",
    dotted(duration(page.seconds), count(page.credits, "credit")),
    note(STRATEGIES[page.strategy], page.cached && ", from the cache"),
  ],
};

function bothWays(event) {
  const { static_chars: plain, rendered_chars: rendered, static_coverage: coverage } = event;
  if (coverage === null) return note(`The browser gave ${number(rendered)}.`);
  return note(
    `Plain HTTP gave ${number(plain)} and the browser ${number(rendered)}. `,
    `Plain HTTP alone covers ${percent(coverage)}. `,
    `${count(event.blocks_only_in_rendered, "block")} came only from the browser, `,
    `and ${number(event.blocks_only_in_static)} only from plain HTTP.`,
  );
}

export function stageList(list) {
  const running = el("li.running", el("h2", "Waiting for a worker"));
  fill(list, running);
  return {
    add(event) {
      if (event.type === "stage") fill(running, el("h2", event.message));
      if (!Object.hasOwn(STAGES, event.type)) return;
      const [name, figure, ...details] = STAGES[event.type](event);
      running.before(el("li", el("h2", name), el("p.lead", figure), details));
      if (event.type === "done") running.remove();
    },
    fail() {
      running.className = "failed";
      running.append(el("p.lead", "Failed"));
    },
  };
}
