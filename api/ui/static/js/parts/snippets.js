// A run as a curl command and as Python. The key stays a variable.

import { el } from "../dom.js";
import { needsKey } from "../key.js";
import { openDialog } from "./dialogs.js";
import { copyButton } from "./saving.js";
import { source } from "./tables.js";
import { tabs } from "./tabs.js";

// For each route: the client's method, the fields that it takes by position, and what follows.
const CALLS = {
  scrape: ["page = client.scrape", ["url"], "print(page.markdown)"],
  html: ["page = client.scrape_html", ["html"], "print(page.markdown)"],
  file: ["page = client.scrape_file", ["file"], "print(page.markdown)"],
  map: ["found = client.map", ["url"], "for link in found.links:\n    print(link.url)"],
  crawl: ["job = client.crawl", ["url"], "for page in job.pages():\n    print(page.url, page.ok)"],
  batch: ["job = client.batch", ["urls"], "for page in job.pages():\n    print(page.url, page.ok)"],
  search: [
    "found = client.search",
    ["query"],
    "for result in found.results:\n    print(result.url)",
  ],
  extract: ["answer = client.extract_resource", ["site", "resource"], "print(answer.data)"],
};

// A system limits the length of a command's argument, but not of its input.
const LONGEST_ARGUMENT = 2000;

/** `options` may be a function that gives them as they are now. A `file` among them is its name. */
export function codeButton(route, options) {
  const tab = (label, write) => ({
    label,
    show() {
      const text = write(route, typeof options === "function" ? options() : options);
      return el(
        "div.stack",
        source(text),
        el(
          "p",
          copyButton(`Copy as ${label}`, () => text),
        ),
      );
    },
  });
  const languages = [tab("curl", curl), tab("Python", python)];
  const onclick = () => openDialog("This run as code", tabs("Language", languages).element);
  return el("button.small", { onclick }, "As code");
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function curl(route, options) {
  return [
    `curl ${quoted(`${location.origin}/v1/${route}`)}`,
    needsKey() && '-H "Authorization: Bearer $LACEWING_API_KEY"',
    ...("file" in options ? formArguments(options) : [bodyArgument(JSON.stringify(options))]),
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}

const bodyArgument = (json) =>
  json.length > LONGEST_ARGUMENT ? `-d @- <<'END'\n${json}\nEND\n` : `-d ${quoted(json)}`;

function formArguments({ file, ...options }) {
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return [
    `-F ${quoted(`file=@"${file.replace(/["\\]/g, "\\$&")}"`)}`,
    ...Object.entries(options).map(
      ([name, value]) => `--form-string ${quoted(`${name}=${text(value)}`)}`,
    ),
  ];
}

function python(route, options) {
  const [method, positional, ending] =
    CALLS[["html", "file"].find((name) => name in options) ?? route];
  const then = ending.replace("markdown", options.formats?.[0] ?? "markdown");
  const named = Object.entries(options).filter(([name]) => !positional.includes(name));
  const given = [
    ...positional.map((name) => literal(options[name])),
    ...named.map(([name, value]) => `${name}=${literal(value)}`),
  ];
  const list = named.length
    ? `\n${given.map((one) => `    ${one},\n`).join("")}`
    : given.join(", ");
  const note = needsKey() ? "  # Reads LACEWING_API_KEY." : "";
  const client = `client = lacewing.Client(${literal(location.origin)})${note}`;
  return `import lacewing\n\n${client}\n${method}(${list})\n${then}\n`;
}

function literal(value) {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value)
    .map((pair) => pair.map(literal).join(": "))
    .join(", ")}}`;
}
