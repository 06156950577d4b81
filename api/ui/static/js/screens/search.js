import { call, requireKey } from "../api.js";
import { $, el, fill, setTitle } from "../dom.js";
import { count, dotted, shortUrl } from "../format.js";
import { addressOf, fillFromAddress, mayRunUnasked, onSubmit, optionsOf } from "../forms.js";
import { moreButton } from "../parts/listing.js";
import { readLink, remoteLink } from "../parts/links.js";
import { attempt, empty, waiting, warningNotices } from "../parts/notices.js";
import { codeButton } from "../parts/snippets.js";
import { entry } from "../parts/tables.js";
import { goTo } from "../presses.js";
import { isOthersRun, keepRun, keptRun } from "../runs.js";

const form = $("#search");

const row = ({ title, url, description }) =>
  entry(
    remoteLink(url, title || url),
    [el("div", shortUrl(url)), el("p.snippet", description)],
    readLink(url),
  );

/** `answers` are those that this history entry has already had. */
async function search(options, answers = []) {
  const [list, summary, foot] = [el("ul.entries"), el("span.muted.grow"), el("div.foot")];

  function add({ results, backend, warnings, has_more, next_offset }) {
    list.append(...results.map(row));
    fill(summary, dotted(count(list.children.length, "result"), `from ${backend}`));
    fill(foot, warningNotices(warnings), has_more && moreButton(list, () => load(next_offset)));
  }

  async function load(offset) {
    await requireKey();
    keepRun({ answers });
    answers.push(await call("POST", "/v1/search", { ...options, offset }));
    keepRun({ answers });
    add(answers.at(-1));
  }

  setTitle(options.query);
  fill($("#result"), waiting("Searching"));
  answers.forEach(add);
  if (!answers.length) await load(0);
  const nothing =
    !list.children.length && empty("No results", "Try fewer words, or fewer options.");
  fill($("#result"), el("div.row", summary, codeButton("search", options)), list, nothing, foot);
}

onSubmit(form, (options) => {
  const address = addressOf("/search", options);
  if (address === location.pathname + location.search) keepRun({ answers: [] });
  return goTo(address);
});
if (isOthersRun()) history.replaceState(null, "", "/search");
fillFromAddress(form);
const options = optionsOf(form);
const { answers } = keptRun();
if (!options.query) form.elements.query.focus();
else if (answers?.length || mayRunUnasked(form))
  attempt($("#result"), () => search(options, answers));
