// Figures, times and addresses as people read them.

import { el } from "./dom.js";

const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];
const NUMBERS = new Intl.NumberFormat("en");
const RELATIVE = new Intl.RelativeTimeFormat("en");

export const number = (value) => NUMBERS.format(value);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const words = (name) => name.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
export const shortUrl = (url) =>
  decoded(url)
    .replace(/^https?:\/\//, "")
    .replace(/^([^/]*)\/$/, "$1");
export const jobName = ({ url, total }) =>
  url ? shortUrl(url) : `Batch of ${count(total, "URL")}`;

/** With %C3%A9 as é. What is no UTF-8, or would be invisible or turn the text round, stays. */
export const decoded = (text) =>
  text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => {
    try {
      return /\p{C}/u.test(decodeURI(escapes)) ? escapes : decodeURI(escapes);
    } catch {
      return escapes;
    }
  });

export function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  const [unit, size] = unitOf(seconds);
  const amount = Number((seconds / size).toFixed(1));
  return unit === "second" ? `${amount} s` : count(amount, unit);
}

export const every = (seconds) => `every ${duration(seconds).replace(/^1 (?!s)/, "")}`;

export function ago(iso) {
  const ahead = (new Date(iso) - Date.now()) / 1000;
  const [unit, size] = unitOf(Math.abs(ahead));
  const text = Math.abs(ahead) < 5 ? "just now" : RELATIVE.format(Math.round(ahead / size), unit);
  return el("time", { datetime: iso, title: new Date(iso).toLocaleString() }, text);
}

/** `{code: 2, item: 9}` as `[["item", 9], ["code", 2]]`. */
export const largestFirst = (counts) => Object.entries(counts).sort(([, a], [, b]) => b - a);

const unitOf = (seconds) => UNITS.find(([, size]) => seconds >= size) ?? UNITS.at(-1);
