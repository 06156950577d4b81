// What is pasted or uploaded in place of one URL: a list of them, a page's HTML, or a document.

import { Problem, call } from "../api.js";
import { $, fill } from "../dom.js";
import { count } from "../format.js";
import { fillForm } from "../forms.js";
import { attempt, toast } from "../parts/notices.js";

const MOST_BYTES = Number(document.body.dataset.largestFile);
const SEVERAL_URLS = /\S\s+https?:\/\//i;

export function setUpInputs(form) {
  const { urls, html, file } = form.elements;

  /** A one-line box would join the lines, so they go to the box that is meant for them. */
  function move(text) {
    const isHtml = /^\s*<(?!https?:)/.test(text);
    fillForm(form, isHtml ? { kind: "file", html: text } : { kind: "list", urls: text });
    (isHtml ? html : urls).focus();
  }

  $("#url").addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text").trim();
    if (!/[\r\n]|^<(?!https?:)/.test(text) && !SEVERAL_URLS.test(text)) return;
    event.preventDefault();
    move(text);
  });
  // Text that is dropped, or that a phone's keyboard pastes, comes with its lines joined.
  $("#url").addEventListener("input", ({ target }) => {
    if (!SEVERAL_URLS.test(target.value)) return;
    move(target.value.trim().replace(/\s+(?=https?:\/\/)/gi, "\n"));
    target.value = "";
  });

  $("#list-file").addEventListener("change", async ({ target }) => {
    await attempt(fill($(".outcome", form)), async () => {
      const found = (await urlsIn(target.files[0])).filter(Boolean);
      // Under a header, a URL's commas are not taken for columns when the list is read again.
      const header = found.some((url) => /[,;|]/.test(url)) ? ["url"] : [];
      urls.value = [...header, ...found].join("\n");
      toast(`Found ${count(found.length, "URL")}`);
    });
    target.value = "";
  });

  // A run reads one or the other.
  file.addEventListener("change", () => file.files.length && (html.value = ""));
  html.addEventListener("input", () => (file.value = ""));
}

/** The server finds them as the command line does, in plain text or in a table's column. */
export const urlsIn = async (blob) => call("POST", "/ui/urls", { file: await base64Of(blob) });

/** The options with a chosen file as the API takes it. */
export async function withUpload({ file, ...options }) {
  return file ? { ...options, filename: file.name, file: await base64Of(file) } : options;
}

async function base64Of(blob) {
  if (blob.size > MOST_BYTES) {
    const detail = `It is over ${MOST_BYTES / 2 ** 20} MB.`;
    throw Problem.local("The file is too large", detail, "Give a smaller part of it.");
  }
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  await new Promise((resolve) => (reader.onloadend = resolve));
  if (reader.error) {
    throw Problem.local("The file cannot be read", reader.error.message, "Choose it again.");
  }
  return reader.result.split(";base64,")[1] ?? "";
}
