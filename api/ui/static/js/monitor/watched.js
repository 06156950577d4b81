// The text that a monitor compares, what it ignores, and the user's say in both.

import { get } from "../api.js";
import { el, fill, setText } from "../dom.js";
import { ago, shortUrl } from "../format.js";
import { onSubmit } from "../forms.js";
import { attempt, empty, toast, waiting } from "../parts/notices.js";
import { pager } from "../parts/pager.js";
import { entry, facts } from "../parts/tables.js";
import { actionButton } from "../presses.js";
import { lineOf, patternFor } from "./patterns.js";

const REASONS = {
  varies: "It differs from one fetch to the next",
  clock: "It tells the time",
  age: "It tells how long ago something was",
  stamp: "It tells when the page was made",
  counter: "It counts up by itself",
  url: "Only a part of an address changes",
};
const RULES = { watch_patterns: "Always watched", ignore_patterns: "Always ignored" };
const DECLARED = /^\[(?:product|offer)\] /;

/** `change` sends some options, and resolves to the monitor as it then is. */
export function watchedView(path, monitor, change) {
  const [trouble, rules, page] = [el("div"), el("div.stack"), el("div.stack")];
  let { config } = monitor;

  const has = (name, pattern) => config[name].includes(pattern);
  const relabellers = [];

  /** A button that adds the rule, or takes it back. */
  function button(label, name, pattern) {
    const toggle = async () => {
      const others = config[name].filter((one) => one !== pattern);
      ({ config } = await change({ [name]: has(name, pattern) ? others : [...others, pattern] }));
      showRules();
      toast("Saved. It holds from the next check.");
    };
    const made = actionButton("button.small", label, toggle, trouble);
    const relabel = () => setText(made, has(name, pattern) ? "Undo" : label);
    relabellers.push(relabel);
    relabel();
    return made;
  }

  function showRules() {
    const rows = Object.entries(RULES).flatMap(([name, meaning]) =>
      config[name].map((one) =>
        entry(lineOf(one) ?? el("code", one), meaning, button("Undo", name, one)),
      ),
    );
    fill(rules, rows.length > 0 && [el("h2", "Your rules"), el("ul.entries.rules", rows)]);
    for (const relabel of relabellers) relabel();
  }

  async function showPage(query) {
    fill(page, waiting("Loading"));
    const baseline = await get(`${path}/baseline`, query);
    const hasOnlyFields = config.extract_schema || monitor.scope === "resource";
    fill(page, fieldsView(baseline), !hasOnlyFields && linesView(baseline, button));
  }

  showRules();
  if (monitor.last_hash) attempt(page, showPage);
  else fill(page, empty("Nothing to show yet", "The next check that succeeds fills this in."));
  const chooser = monitor.scope === "site" && monitor.last_hash && pageChooser(showPage, page);
  return el("div.stack", trouble, rules, chooser, page);
}

function pageChooser(showPage, outcome) {
  const label = "Another page of the site";
  const box = el("input.grow", { name: "url", "aria-label": label, placeholder: label });
  const form = el("form.row.unbroken", box, el("button", "Show"));
  onSubmit(form, showPage, outcome);
  return form;
}

function fieldsView({ url, fetched_at, fields }) {
  const shown = (value) =>
    typeof value === "object" ? value && JSON.stringify(value) : `${value}`;
  return [
    el("p.muted", shortUrl(url), fetched_at && [", as it was ", ago(fetched_at)]),
    facts(Object.entries(fields).map(([name, value]) => [name, shown(value)])),
  ];
}

function linesView({ text, ignored }, button) {
  const ignoredRow = ({ text, reason, pattern }) =>
    entry(text, REASONS[reason] ?? reason, button("Watch it", "watch_patterns", pattern));
  const watchedRow = ({ line }) =>
    entry(
      line,
      null,
      !DECLARED.test(line) && button("Ignore", "ignore_patterns", patternFor(line)),
    );
  const lines = text.split("\n").flatMap((line) => (/[\p{L}\p{N}]/u.test(line) ? { line } : []));
  const nothing = empty("No text", "Nothing on this page is compared.");
  return [
    el("h2", "Ignored"),
    ignored.length
      ? el("ul.entries.ignored", ignored.map(ignoredRow))
      : el("p.muted", "Nothing so far. A line that is seen to change by itself appears here."),
    el("h2", "Watched"),
    el("p.muted", "Ignoring a line ignores it with any other numbers too."),
    pager({ items: () => lines, row: watchedRow, text: ({ line }) => line, nothing }).element,
  ];
}
