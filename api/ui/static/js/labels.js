// The API's messages name its fields. A screen shows them under the labels that its forms use.

import { el } from "./dom.js";

// `name`, `name[0].inner`, or name=value with or without backticks.
const MENTION = /(`[^`]+`|(?<=^|\s)[a-z_]+=\w+)/;
const FIELD = /^([a-z_]+)(?:\[\d+\])?(?:\.([\w.-]+))?(?:=(\w+))?$/;
const SWITCHED = { true: "turned on", false: "turned off" };

/** A message as nodes: a field by its label, and any other name in backticks as code. */
export const withCode = (text) =>
  text.split(MENTION).map((part, index) => (index % 2 ? mention(part) : part));

/** Marks the form's fields that the text names, and moves to the first. */
export function pointAtFields(form, text) {
  const names = text.split(MENTION).flatMap((part, index) => (index % 2 ? fieldOf(part).name : []));
  const named = [...form.querySelectorAll("[name]:enabled")].filter((control) =>
    names.includes(control.name),
  );
  for (const control of named) {
    control.ariaInvalid = "true";
    reveal(control);
  }
  named[0]?.focus({ preventScroll: true });
}

/** Opens the panels around a control. */
export function reveal(control) {
  for (let panel; (panel = control.closest("details:not([open])"));) panel.open = true;
}

/** `inner` is the part of the field that is meant, unless that has a control of its own. */
function fieldOf(part) {
  const [, name, inner, value] = part.replaceAll("`", "").match(FIELD) ?? [];
  const whole = `${name}.${inner}`;
  return inner && labelOf(whole) ? { name: whole, value } : { name, inner, value };
}

function mention(part) {
  const { name, inner, value } = fieldOf(part);
  const label = name && labelOf(name);
  if (!label) return part.startsWith("`") ? el("code", part.slice(1, -1)) : part;
  const setting = value ? ` ${SWITCHED[value] ?? `set to ${value}`}` : "";
  return `“${label}”${inner ? ` (${inner})` : ""}${setting}`;
}

function labelOf(name) {
  // A screen without a form may keep one in a template, for the sake of its labels.
  const roots = [document, ...[...document.querySelectorAll("template")].map((one) => one.content)];
  const controls = roots.flatMap((root) => [...root.querySelectorAll(`[name="${name}"]`)]);
  const control = controls.find((one) => one.matches(":enabled")) ?? controls[0];
  if (!control) return null;
  if ("list" in control.dataset && control.type === "checkbox") {
    return control.closest("fieldset")?.querySelector(":scope > legend")?.textContent;
  }
  const named = control.closest("[role=radiogroup]") ?? control;
  const label = control.closest("label");
  return named.ariaLabel ?? (label?.querySelector("span") ?? label)?.firstChild.textContent.trim();
}
