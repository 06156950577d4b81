import { Problem, call, get } from "../api.js";
import { pageTable } from "../data/table.js";
import { $, el, fill, setTitle } from "../dom.js";
import { capital, count, dotted, percent, words } from "../format.js";
import { addressOf, onSubmit, optionsOf } from "../forms.js";
import { withCode } from "../labels.js";
import { remoteLink } from "../parts/links.js";
import { attempt, badge, empty, problemNotice, waiting, warningNotices } from "../parts/notices.js";
import { copyButton, fileName, saveButton } from "../parts/saving.js";
import { codeButton } from "../parts/snippets.js";
import { folded, json } from "../parts/tables.js";
import { tabs } from "../parts/tabs.js";
import { actionButton } from "../presses.js";

const wanted = Object.fromEntries(new URLSearchParams(location.search));

async function show() {
  const { sites, broken } = await get("/v1/sites");
  fill(
    $("#trouble"),
    warningNotices(broken.map(({ source, error }) => `${source} failed to load: ${error}`)),
  );
  if (!sites.length) {
    return fill(
      $("#result"),
      empty("No typed sites", "Write one with ", el("code", "lacewing sites new"), "."),
    );
  }
  const { domain } = sites.find((site) => site.domain === wanted.site) ?? sites[0];
  const site = await get(`/v1/sites/${domain}`);
  const resource = site.resources.find(({ name }) => name === wanted.resource) ?? site.resources[0];
  fill(
    $("#catalog"),
    sites.map((one) => siteLinks(one, one.domain === domain && resource.name)),
  );
  showForm(site, resource);
}

function siteLinks({ domain, name: title, resources }, current) {
  const link = ({ name }) => {
    const href = addressOf("/sites", { site: domain, resource: name });
    return el("a", { href, "aria-current": name === current && "page" }, name);
  };
  return el(
    "div",
    el("h2", title),
    el("p.muted.small", domain),
    el("div.links", resources.map(link)),
  );
}

function showForm(site, resource) {
  const { name, description, schema, is_list, url_pattern, params, paginated, health } = resource;
  const record =
    health.extractions &&
    `${percent(health.success_rate)} of the last ${health.extractions} worked`;
  setTitle(`${site.name}: ${name}`);
  fill(
    $("#about"),
    el("h2", `${site.name}: ${name}`),
    el("p.muted", withCode(site.description)),
    el("p.muted", withCode(dotted(description, record))),
    el("p", el("code", site.domain + url_pattern)),
    folded("Schema", is_list ? `${schema}, a list` : schema, json(resource.json_schema)),
  );
  fill($("#parameters"), Object.entries(params).map(parameterField));
  if (site.locales) $("#options").prepend(localeField(site.locales));
  if (!paginated) $("#options [name=paginate]").closest("label").remove();
  $("#resource").hidden = false;
  const subject = { site: site.domain, resource: name };
  const request = () => ({
    ...subject,
    params: optionsOf($("#parameters")),
    ...optionsOf($("#options")),
  });
  onSubmit(
    $("#resource"),
    () => {
      fill($("#result"), waiting("Extracting"));
      return extract(request());
    },
    $("#result"),
  );
}

function parameterField([name, { type, required, default: placeholder }]) {
  const input = el("input", {
    name,
    required,
    placeholder,
    type: type === "integer" ? "number" : "text",
    autocapitalize: "off",
  });
  return el(
    "label.field",
    capital(words(name)),
    input,
    el("small", required ? "Required." : "Optional."),
  );
}

function localeField({ available, default: usual }) {
  const choices = available.map((locale) => el("option", { selected: locale === usual }, locale));
  return el("label.field", "Locale", el("select", { name: "locale" }, choices));
}

/** `before` is what the earlier pages of the list gave. */
async function extract(request, before = { data: null, pages: 0, credits: 0 }) {
  const answer = await call("POST", "/v1/extract", { ...request, cursor: before.cursor });
  const { status, error, cached, pagination } = answer;
  const url = before.url ?? answer.url;
  // The pages so far stay on the screen, and the button tries again.
  if (before.data && !answer.data) throw new Problem(error);
  const data = before.data ? joined(before.data, answer.data) : answer.data;
  const pages = before.pages + (pagination?.pages_returned ?? 1);
  const credits = before.credits + answer.credits;
  const text = () => JSON.stringify(data, null, 2);
  const trouble = el("div", error && problemNotice(error));
  async function getMore() {
    await extract(request, { url, data, pages, credits, cursor: pagination.cursor });
    $("#result button").focus();
  }
  const head = el(
    "div.row",
    badge(status),
    el(
      "span.muted.grow",
      url && [remoteLink(url), " · "],
      dotted(cached && "cached", pagination && reach(pages, pagination), count(credits, "credit")),
    ),
    pagination?.cursor && actionButton("button.small.primary", "Get more", getMore, trouble),
    data && [copyButton("Copy", text), saveButton("JSON", fileName(url, "json"), text)],
    codeButton("extract", pages > 1 ? { ...request, paginate: true, max_pages: pages } : request),
  );
  fill($("#result"), head, trouble, data && dataView(data, url));
}

function dataView(data, url) {
  const isList = ([, value]) => Array.isArray(value) && value.length > 0;
  const asTable = ([name, items]) => ({
    label: capital(words(name)),
    show: () => pageTable({ url, extracted: { items } }, "items"),
  });
  const tables = Object.entries(data).filter(isList).map(asTable);
  if (!tables.length) return json(data);
  return tabs("Forms of the data", [...tables, { label: "JSON", show: () => json(data) }]).element;
}

const reach = (pages, { total_pages: total, has_more }) =>
  total
    ? `${pages} of ${count(total, "page")}`
    : `${count(pages, "page")}${has_more ? " so far" : ""}`;

/** Lists grow. Any other resource stays as the first page gave it. */
function joined(earlier, later) {
  const grown = ([name, value]) => [
    name,
    Array.isArray(value) ? value.concat(later[name] ?? []) : value,
  ];
  return Object.fromEntries(Object.entries(earlier).map(grown));
}

attempt($("#trouble"), show);
