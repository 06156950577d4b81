import { call } from "../api.js";
import { $, el, fill, setTitle } from "../dom.js";
import { count, dotted, shortUrl } from "../format.js";
import { addressOf, fillFromAddress, mayRunUnasked, onSubmit, optionsOf } from "../forms.js";
import { readLink, remoteLink } from "../parts/links.js";
import { attempt, empty, waiting, warningNotices } from "../parts/notices.js";
import { codeButton } from "../parts/snippets.js";
import { entry } from "../parts/tables.js";
import { goTo } from "../presses.js";

const form = $("#search");

const row = ({ title, url, description }) =>
  entry(
    remoteLink(url, title || url),
    [el("div", shortUrl(url)), el("p.snippet", description)],
    readLink(url),
  );

async function search(options) {
  const [list, summary, foot] = [el("ul.entries"), el("span.muted.grow"), el("div.foot")];

  async function load(offset) {
    const found = await call("POST", "/v1/search", { ...options, offset });
    list.append(...found.results.map(row));
    fill(summary, dotted(count(list.children.length, "result"), `from ${found.backend}`));
    const onclick = () => attempt(fill(foot, waiting("Searching")), () => load(found.next_offset));
    fill(
      foot,
      warningNotices(found.warnings),
      found.has_more && el("button", { onclick }, "Show more"),
    );
  }

  setTitle(options.query);
  fill($("#result"), waiting("Searching"));
  await load(0);
  const nothing =
    !list.children.length && empty("No results", "Try fewer words, or fewer options.");
  fill($("#result"), el("div.row", summary, codeButton("search", options)), list, nothing, foot);
}

onSubmit(form, (options) => goTo(addressOf("/search", options)));
fillFromAddress(form);
const options = optionsOf(form);
if (!options.query) form.elements.query.focus();
else if (mayRunUnasked(form)) attempt($("#result"), () => search(options));
