// The API key: where it is kept, and the dialog that asks for it. It travels only in a header.

import { $ } from "./dom.js";

const STORED_AS = "lacewing-key";
const TAGGED_AS = "lacewing-key-tag";
let asking = null;

export const storedKey = () => sessionStorage.getItem(STORED_AS) ?? localStorage.getItem(STORED_AS);
export const needsKey = () => "needsKey" in document.body.dataset;

export function storeKey(key, storage = sessionStorage) {
  forgetKey();
  storage.setItem(STORED_AS, key);
  document.body.dataset.needsKey = "";
  $("#forget-key").hidden = false;
}

export function forgetKey() {
  for (const storage of [sessionStorage, localStorage]) {
    storage.removeItem(STORED_AS);
    storage.removeItem(TAGGED_AS);
  }
}

/** Calls `listener` when another tab forgets or replaces the key that this device remembers. */
export function onKeyForgotten(listener) {
  addEventListener("storage", ({ key, oldValue }) => key === STORED_AS && oldValue && listener());
}

/** Marks what was fetched with this key. It says nothing of the key, and goes with it. */
export function keyTag() {
  const storage = [sessionStorage, localStorage].find((one) => one.getItem(STORED_AS));
  if (!storage) return needsKey() ? null : "keyless";
  if (!storage.getItem(TAGGED_AS)) storage.setItem(TAGGED_AS, Math.random());
  return storage.getItem(TAGGED_AS);
}

/** Resolves to whether a key was given. Calls that ask at the same time share the dialog. */
export function askForKey(refusal = "") {
  asking ??= ask(refusal).finally(() => (asking = null));
  return asking;
}

async function ask(refusal) {
  const dialog = $("#key-dialog");
  $("#key-refusal").textContent = refusal;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  const given = dialog.returnValue === "use";
  if (given)
    storeKey($("#key").value.trim(), $("#remember-key").checked ? localStorage : undefined);
  $("#key").value = "";
  return given;
}
