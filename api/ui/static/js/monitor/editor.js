// A monitor's options, to read and to change.

import { $ } from "../dom.js";
import { fillForm, onSubmit, optionsOf } from "../forms.js";
import { toast } from "../parts/notices.js";
import { asControls, setUpTimeZones, withSchedule } from "./schedule.js";

// The form, while it has edits that are not saved, so that they outlast a visit to another tab.
let unsaved = null;

/** `change` sends some options. */
export function editor({ config }, change) {
  if (unsaved) return unsaved;
  const form = document.importNode($("#editor").content.firstElementChild, true);
  form.elements.scope.value = config.scope;
  setUpTimeZones(form);
  fillForm(form, asControls(config));
  let saved = withSchedule(optionsOf(form));
  form.addEventListener("input", () => (unsaved = form));

  onSubmit(form, async (values) => {
    const options = withSchedule(values);
    await change(differences(saved, options));
    saved = options;
    unsaved = null;
    toast("Saved");
  });
  return form;
}

/** What was not touched is not sent, so it stays exactly as it is. Null restores a default. */
function differences(before, after) {
  const changed = Object.keys({ ...before, ...after }).filter(
    (name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]),
  );
  return Object.fromEntries(changed.map((name) => [name, after[name] ?? null]));
}
