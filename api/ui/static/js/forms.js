// Between a form, the options of a request, and the query of a screen's address.

import { $, el, fill } from "./dom.js";
import { pointAtFields, reveal } from "./labels.js";
import { attempt } from "./parts/notices.js";
import { isRepeat, whileBusy } from "./presses.js";

// This soon after a form was sent, sending it again untouched is a slip of the hand.
const SLIP_MS = 600;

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
  const fillIn = (control) => {
    const given = query.getAll(control.name);
    if (!given.length) return;
    if (control.type === "radio") control.checked = control.value === given[0];
    else if (control.type === "checkbox") control.checked = given[0] === "true";
    else control.value = given.join("\n");
  };
  // The choices come first, since they say which of the other controls apply.
  form.querySelectorAll("[type=radio]").forEach(fillIn);
  showApplicable(form);
  controlsOf(form).forEach(fillIn);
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

/** Calls `act` with the options, once for each submission. A problem shows in `outcome`. */
export function onSubmit(form, act, outcome = $(".outcome", form)) {
  let sentAt = -Infinity;

  async function send() {
    fill(outcome);
    for (const control of form.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
    try {
      await act(optionsOf(form));
      sentAt = performance.now();
    } catch (error) {
      pointAtFields(form, error.message);
      throw error;
    }
  }

  showApplicable(form);
  form.addEventListener("change", () => showApplicable(form));
  form.addEventListener("input", ({ target }) => {
    target.ariaInvalid = null;
    sentAt = -Infinity;
  });
  // The browser cannot point at a field in a closed panel, and would say nothing.
  form.addEventListener("invalid", ({ target }) => reveal(target), { capture: true });
  for (const type of ["click", "keydown"]) {
    form.addEventListener(type, (event) => {
      const sends = type === "click" ? "button:not([type=button])" : ":not(textarea)";
      if (isRepeat(event) && event.target.matches(sends)) event.preventDefault();
    });
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (event.timeStamp - sentAt > SLIP_MS) whileBusy(form, () => attempt(outcome, send));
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
