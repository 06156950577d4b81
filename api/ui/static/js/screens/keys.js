import { call, get } from "../api.js";
import { $, el, fill } from "../dom.js";
import { ago, dotted } from "../format.js";
import { onSubmit } from "../forms.js";
import { needsKey, storeKey } from "../key.js";
import { isInUse, offerToRevoke } from "../keys/revoking.js";
import { showUsage } from "../keys/usage.js";
import { showListing } from "../parts/listing.js";
import { attempt, badge, empty } from "../parts/notices.js";
import { copyButton } from "../parts/saving.js";
import { entry, source } from "../parts/tables.js";
import { actionButton } from "../presses.js";

const FIRST_KEY = "Once this server has a key, every caller needs one. Make the first key?";
const form = $("#create");
const outcome = $(".outcome", form);
const nameOf = ({ label }) => label || "Unnamed key";

async function create(options) {
  const isFirst = !needsKey();
  if (isFirst && !confirm(FIRST_KEY)) return;
  const key = await call("POST", "/v1/auth/keys", options);
  if (isFirst) storeKey(key.api_key);
  form.reset();
  form.dispatchEvent(new Event("change"));
  $(".options", form).open = false;
  showChoices();
  const copy = copyButton("Copy the key", () => key.api_key);
  fill(
    outcome,
    el(
      "div.notice.good",
      { role: "status" },
      el("strong", `${nameOf(key)}: copy it now. It is not shown again.`),
      el("p", `A ${key.kind} key. Its scopes: ${key.scopes.join(", ")}.`),
      source(key.api_key),
      el("p", copy),
    ),
  );
  copy.focus();
  showKeys();
  if (isFirst) attempt($("#usage"), showUsage);
}

/** A narrower first key would leave no way to make another. */
function showChoices() {
  $("#first-key").hidden = needsKey();
  $(".options", form).hidden = !needsKey();
}

function row(key, keys) {
  const { id, prefix, kind, scopes, last_used_at } = key;
  const revoke = async () => {
    const work = await get(`/v1/auth/keys/${id}`);
    offerToRevoke(nameOf(key), work, keys, () => (fill(outcome), showKeys()));
  };
  const button = actionButton("button.small.danger", "Revoke", revoke, outcome);
  button.ariaLabel = `Revoke ${nameOf(key)}`;
  const use = last_used_at ? ["used ", ago(last_used_at)] : "never used";
  const note = [dotted(prefix && `${prefix}…`, scopes.join(", ")), " · ", use];
  return entry(nameOf(key), note, isInUse(key) && badge("in use here"), badge(kind), button);
}

function showKeys() {
  const nothing = empty(
    "No keys",
    "Without one, this server answers only programs on its own machine.",
  );
  showListing($("#list"), "/v1/auth/keys", { row, nothing });
}

onSubmit(form, create);
$("#month").addEventListener("change", () => attempt($("#usage"), showUsage));
showChoices();
showKeys();
attempt($("#usage"), showUsage);
