// A monitor's options, to read and to change.

import { $, el } from "../dom.js";
import { fillForm, onSubmit, optionsOf } from "../forms.js";
import { toast } from "../parts/notices.js";
import { folded, json } from "../parts/tables.js";
import { asControls, setUpTimeZones, withSchedule } from "./schedule.js";

/** `change` sends some options, and resolves to the monitor as it then is. */
export function editor({ config }, change) {
  const form = document.importNode($("#editor").content.firstElementChild, true);
  let all = everyOption(config);
  form.elements.scope.value = config.scope;
  setUpTimeZones(form);
  fillForm(form, asControls(config));
  let saved = withSchedule(optionsOf(form));

  onSubmit(form, async (values) => {
    const options = withSchedule(values);
    const monitor = await change(differences(saved, options));
    saved = options;
    all.replaceWith((all = everyOption(monitor.config)));
    toast("Saved");
  });
  return el("div.stack", form, all);
}

const everyOption = (config) => folded("Every option, as the API has it", null, json(config));

/** What was not touched is not sent, so it stays exactly as it is. Null restores a default. */
function differences(before, after) {
  const changed = Object.keys({ ...before, ...after }).filter(
    (name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]),
  );
  return Object.fromEntries(changed.map((name) => [name, after[name] ?? null]));
}
