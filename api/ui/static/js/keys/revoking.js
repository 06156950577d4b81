// The dialog that revokes a key, and stops what it started.

import { send } from "../api.js";
import { el } from "../dom.js";
import { count } from "../format.js";
import { onSubmit } from "../forms.js";
import { storedKey } from "../key.js";
import { openDialog } from "../parts/dialogs.js";
import { withCode } from "../labels.js";
import { toast } from "../parts/notices.js";

/** A key from the server's settings has no prefix, and its account has no other like it. */
export const isInUse = ({ prefix }) =>
  prefix ? Boolean(storedKey()?.startsWith(prefix)) : !/^lw_(live|test)_/.test(storedKey());

const managesKeys = ({ kind, scopes }) => kind === "live" && scopes.includes("keys");

/** `key` lists its `jobs` and `monitors`, and `keys` are all of the account's. */
export function offerToRevoke(name, key, keys, afterwards) {
  const { id, jobs, monitors } = key;
  const steps = [
    jobs.length > 0 && `cancel its ${count(jobs.length, "job")}`,
    monitors.length > 0 && `pause its ${count(monitors.length, "monitor")}`,
  ].filter(Boolean);
  const stop = steps.length > 0 && el("input", { type: "checkbox", checked: true });
  const otherwise = el("small", "Otherwise that work goes on, and spends the account’s credits.");
  const form = el(
    "form.stack",
    el("p", "Requests that send this key are refused from now on. This cannot be undone."),
    stop && el("label.switch", stop, el("span", `Also ${steps.join(" and ")}`, otherwise)),
    lockOutWarning(key, keys),
    el("div.outcome"),
    el("div.row", el("button.danger", "Revoke the key")),
  );
  const dialog = openDialog(`Revoke “${name}”?`, form);
  onSubmit(form, async () => {
    await send("DELETE", `/v1/auth/keys/${id}`, { query: { stop_work: stop && stop.checked } });
    dialog.close();
    toast("Revoked");
    afterwards();
  });
}

function lockOutWarning(key, keys) {
  const isLast = !keys.some((other) => other.id !== key.id && managesKeys(other));
  const warning = isLast
    ? "No other live key can make keys. Only `lacewing keys create`, on the server, lets you back in."
    : "You are using this key here, and will be asked for another.";
  return ((isLast && managesKeys(key)) || isInUse(key)) && el("p.notice.warn", withCode(warning));
}
