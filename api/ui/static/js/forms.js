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
    // A name such as `screenshot_opts.full_page` sets a field of an object.
    const [outer, inner] = control.name.split(".");
    const [holder, name] = inner ? [(options[outer] ??= {}), inner] : [options, outer];
    holder[name] = "list" in control.dataset ? [...(holder[name] ?? []), ...value] : value;
  }
  return options;
}

export function addressOf(path, options) {
  const pairs = Object.entries(options).flatMap(([name, value]) =>
    [value].flat().map((item) => [name, typeof item === "object" ? JSON.stringify(item) : item]),
  );
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/** Sets the controls that `options` has a value for. */
export function fillForm(form, options) {
  const fillIn = (control) => {
    const [outer, inner] = control.name.split(".");
    const value = inner ? parsed(options[outer])?.[inner] : options[outer];
    if (value !== undefined && value !== null) setValue(control, value);
  };
  // Choices and switches come first, since they say which of the other controls apply.
  for (const selector of ["[type=radio]", "select:enabled, [type=checkbox]:enabled", ":enabled"]) {
    form.querySelectorAll(`[name]:is(${selector})`).forEach(fillIn);
    showApplicable(form);
  }
  form.dispatchEvent(new Event("input"));
}

export function fillFromAddress(form) {
  const query = new URLSearchParams(location.search);
  const given = (name) => (query.getAll(name).length > 1 ? query.getAll(name) : query.get(name));
  fillForm(form, Object.fromEntries([...query.keys()].map((name) => [name, given(name)])));
}

/** A fieldset with `data-when="kind=page kind=site"` applies only while one of those is chosen. */
function showApplicable(form) {
  const chosen = [...form.querySelectorAll(":checked")].map((one) => `${one.name}=${one.value}`);
  for (const fieldset of form.querySelectorAll("[data-when]")) {
    fieldset.disabled = !fieldset.dataset.when.split(" ").some((one) => chosen.includes(one));
  }
  // A closed panel says how many of its options are set.
  for (const panel of form.querySelectorAll(".options")) {
    const isSet = (one) => valueOf(one) !== undefined && !(one.defaultChecked && one.checked);
    const set = controlsOf(panel).filter(isSet).length;
    const summary = $("summary", panel);
    fill(summary, summary.firstChild, set > 0 && el("span.badge", `${set} set`));
  }
}

/** Calls `act` with the options, once for each submission. A problem shows in `outcome`. */
export function onSubmit(form, act, outcome = $(".outcome", form)) {
  let sentAt = -Infinity;
  let isEdited = false;

  async function send() {
    isEdited = false;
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
    isEdited = true;
  });
  // The browser cannot point at a field in a closed panel, and would say nothing.
  form.addEventListener("invalid", ({ target }) => reveal(target), { capture: true });
  for (const type of ["click", "keydown"]) {
    form.addEventListener(type, (event) => {
      const sends = type === "click" ? "button:not([type=button])" : ":not(textarea)";
      if (isRepeat(event) && event.target.matches(sends)) event.preventDefault();
    });
  }
  // Enter presses a form's first button, and does nothing if that one does not apply.
  form.addEventListener("keydown", (event) => {
    const isStuck =
      event.target.matches("input:not([type=file])") && $(".primary", form)?.matches(":disabled");
    if (event.key === "Enter" && isStuck && !event.defaultPrevented) form.requestSubmit();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!isEdited && event.timeStamp - sentAt < SLIP_MS) return;
    await whileBusy(form, () => attempt(outcome, send));
    $("[role=alert]", outcome)?.scrollIntoView({ block: "nearest" });
  });
}

/** Whether the run that the address describes may start without a click. */
export function mayRunUnasked(form) {
  if (!("foreign" in document.body.dataset)) return true;
  const verb = $(".primary:enabled", form).textContent;
  const note = `Another site’s link filled in this form. Press ${verb} if you want it.`;
  fill($(".outcome", form), el("p.notice", note));
  return false;
}

const controlsOf = (root) => [...root.querySelectorAll("[name]:enabled")];

function valueOf(control) {
  const { type, checked, defaultChecked, dataset } = control;
  const text = control.value.trim();
  if (type === "file") return control.files[0];
  if (type === "radio") return checked ? text : undefined;
  if (type === "checkbox") {
    if ("list" in dataset) return checked ? [text] : defaultChecked ? [] : undefined;
    return checked === defaultChecked ? undefined : checked;
  }
  if (!text || control.selectedOptions?.[0].defaultSelected) return undefined;
  if ("list" in dataset) return text.split(/\s*\n\s*/);
  if ("headers" in dataset) return Object.fromEntries(text.split(/\s*\n\s*/).map(headerOf));
  if ("json" in dataset) return parsed(text);
  return type === "number" ? Number(text) : text;
}

function setValue(control, value) {
  const { type, dataset } = control;
  const given = [value].flat().map(String);
  if (type === "radio" || (type === "checkbox" && "list" in dataset)) {
    control.checked = given.includes(control.value);
  } else if (type === "checkbox") {
    control.checked = given[0] === "true";
  } else if ("headers" in dataset) {
    control.value = Object.entries(parsed(value))
      .map((pair) => pair.join(": "))
      .join("\n");
  } else if ("json" in dataset && typeof parsed(value) === "object") {
    control.value = JSON.stringify(parsed(value), null, 2);
  } else if (type !== "file") {
    control.value = given.join("\n");
  }
}

/** A line with no colon gets no value, for the server to refuse. */
function headerOf(line) {
  const [, name, value = null] = line.match(/^([^:]*)(?::\s*(.*))?/);
  return [name.trim(), value];
}

/** Text that is no JSON stays as it is, for the server to say what is wrong with it. */
function parsed(value) {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}
