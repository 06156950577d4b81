// Getting text and files out of the page.

import { connected } from "../api.js";
import { $, el } from "../dom.js";
import { shortUrl } from "../format.js";
import { toast } from "./notices.js";

const RELEASE_MS = 60_000;

export function copyButton(label, text) {
  const onclick = async ({ target }) => {
    await copy(text());
    toast("Copied");
    target.focus();
  };
  return el("button.small", { type: "button", onclick }, label);
}

export const saveButton = (label, name, content) =>
  el("button.small", { onclick: () => save(name, content()) }, label);

/** `answer` is the promise of a response. */
export const saveAnswer = async (name, answer) =>
  save(name, await connected((await answer).blob()));

function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), RELEASE_MS);
}

export const fileName = (url, extension) =>
  `${shortUrl(url ?? "page")
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 80)}.${extension}`;

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Plain HTTP to another machine has no clipboard API.
  const holder = ($("dialog[open]") ?? document.body).appendChild(el("textarea.offscreen", text));
  holder.select();
  document.execCommand("copy");
  holder.remove();
}
