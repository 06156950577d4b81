// Between a form, the options of a request, and the query of a screen's address.

import { $, el, fill } from "./dom.js";
import { attempt } from "./parts/notices.js";

/** The options that the form's enabled controls set to something other than their default. */
export function optionsOf(form) {
  const options = {};
  for (const control of controlsOf(form)) {
    const value = valueOf(control);
    if (value === undefined) continue;
    const { name, dataset } = control;
    options[name] = "list" in dataset ? [...(options[name] ?? []), ...value] : value;
  }
  return options;
}

export function addressOf(path, options) {
  const pairs = Object.entries(options).flatMap(([name, value]) =>
    [value].flat().map((item) => [name, item]),
  );
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export function fillFromAddress(form) {
  const query = new URLSearchParams(location.search);
  for (const control of controlsOf(form).filter(({ name }) => query.has(name))) {
    const given = query.getAll(control.name);
    if (control.type === "radio") control.checked = control.value === given[0];
    else if (control.type === "checkbox") control.checked = given[0] === "true";
    else control.value = given.join("\n");
  }
  showApplicable(form);
  const options = $(".options", form);
  const set = options ? controlsOf(options).filter((one) => valueOf(one) !== undefined) : [];
  if (set.length) fill($("summary", options), "Options ", el("span.badge", `${set.length} set`));
}

/** A fieldset with `data-when="kind=page kind=site"` applies only while one of those is chosen. */
function showApplicable(form) {
  const chosen = [...form.querySelectorAll(":checked")].map((one) => `${one.name}=${one.value}`);
  for (const fieldset of form.querySelectorAll("[data-when]")) {
    fieldset.disabled = !fieldset.dataset.when.split(" ").some((one) => chosen.includes(one));
  }
}

/** Calls `act` with the options, one submission at a time. A problem shows in `outcome`. */
export function onSubmit(form, act, outcome = $(".outcome", form)) {
  showApplicable(form);
  form.addEventListener("change", () => showApplicable(form));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    fill(outcome);
    await attempt(outcome, () => act(optionsOf(form)));
    form.ariaBusy = null;
  });
}

/** Whether the run that the address describes may start without a click. */
export function mayRunUnasked(form) {
  if (!("foreign" in document.body.dataset)) return true;
  const verb = $(".primary", form).textContent;
  const note = `Another site’s link filled in this form. Press ${verb} if you want it.`;
  fill($(".outcome", form), el("p.notice", note));
  return false;
}

const controlsOf = (root) => [...root.querySelectorAll("[name]:enabled")];

function valueOf(control) {
  const { type, checked, defaultChecked, dataset } = control;
  const text = control.value.trim();
  if (type === "radio") return checked ? text : undefined;
  if (type === "checkbox") {
    if (checked === defaultChecked) return undefined;
    return "list" in dataset ? [text] : checked;
  }
  if (!text || control.selectedOptions?.[0].defaultSelected) return undefined;
  if ("list" in dataset) return text.split(/\s*\n\s*/);
  return type === "number" ? Number(text) : text;
}
