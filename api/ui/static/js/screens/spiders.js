import { call, get, Problem } from "../api.js";
import { $, el, fill } from "../dom.js";
import { ago, count, dotted, number } from "../format.js";
import { onSubmit } from "../forms.js";
import { followListing } from "../parts/listing.js";
import { attempt, badge, empty, warningNotices } from "../parts/notices.js";
import { entry } from "../parts/tables.js";
import { goTo } from "../presses.js";

const nothing = empty("No runs yet", "Each run of a spider appears here.");
const form = $("#start");

async function showSpiders() {
  const { spiders, broken } = await get("/v1/spiders");
  const describe = () =>
    fill($("#description"), spiders[form.elements.spider.selectedIndex]?.description);
  fill(
    form.elements.spider,
    spiders.map(({ name }) => el("option", name)),
  );
  form.elements.spider.addEventListener("change", describe);
  describe();
  form.hidden = !spiders.length;
  $("#no-spiders").hidden = spiders.length > 0;
  fill(
    $("#broken"),
    warningNotices(broken.map((one) => `Could not load ${one.source}: ${one.error}`)),
  );
}

function argumentOf(line) {
  const [, name, value] = line.match(/^([^=]*?)\s*=\s*(.*)$/) ?? [];
  if (name) return [name, value];
  const detail = `The line “${line}” of \`arguments\` has no name.`;
  throw Problem.local(
    "An argument needs a name",
    detail,
    "Write it like url = https://example.com",
  );
}

async function start({ arguments: lines = [], ...options }) {
  const run = { ...options, arguments: Object.fromEntries(lines.map(argumentOf)) };
  return goTo(`/runs/${(await call("POST", "/v1/run", run)).id}`);
}

function row({ id, options, completed, failed, status, created_at }) {
  const figures = dotted(count(completed, "item"), failed && `${number(failed)} failed`);
  const link = el("a", { href: `/runs/${id}` }, options.spider);
  return entry(link, [ago(created_at), ` · ${figures}`], badge(status));
}

onSubmit(form, start);
attempt($("#broken"), showSpiders);
followListing(
  $("#list"),
  () => ({ path: "/v1/run", row, nothing }),
  (run) => !run.finished_at,
);
