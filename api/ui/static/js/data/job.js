// What a job has gathered: a search of its text, and its tables.

import { tabs } from "../parts/tabs.js";
import { passageSearch } from "./passages.js";
import { jobTable } from "./table.js";

const SEARCHED = ["markdown", "full_markdown", "text", "chunks"];

export function jobData(report) {
  const { formats, extract_schema, typed } = report.options;
  const tables = [
    (extract_schema || typed || formats.includes("json")) && ["Fields", "items"],
    formats.includes("product") && ["Products", "products"],
    formats.includes("records") && ["Records", "records"],
  ]
    .filter(Boolean)
    .map(([label, rows]) => ({ label, show: () => jobTable(report, rows) }));
  return [
    formats.some((format) => SEARCHED.includes(format)) && passageSearch(report),
    tables.length > 0 && tabs("Tables", tables).element,
  ];
}
