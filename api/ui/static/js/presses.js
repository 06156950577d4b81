// One press does its work once, however impatient the hand.

import { $, el } from "./dom.js";
import { attempt } from "./parts/notices.js";

// If the next screen has not come by then, the user has stopped it from loading.
const LEAVING_MS = 10_000;

/** The second click of a double click, or an Enter that is held down. */
export const isRepeat = (event) => event.detail > 1 || (event.repeat && event.key === "Enter");

/** Does `work` unless `element` is still busy with the last. */
export async function whileBusy(element, work) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  try {
    await work();
  } finally {
    element.ariaBusy = null;
  }
}

/** Calls `work` for each press of a button, one at a time. A problem shows in `place`. */
export function onPress(button, work, place) {
  button.addEventListener("keydown", (event) => isRepeat(event) && event.preventDefault());
  button.addEventListener("click", (event) => {
    if (isRepeat(event)) return;
    if (place) $("[role=alert]", place)?.remove();
    whileBusy(button, () => attempt(place, work));
  });
  return button;
}

export const actionButton = (selector, label, work, place) =>
  onPress(el(selector, { type: "button" }, label), work, place);

/** Goes to another screen. Await it, so that the form or button stays busy until then. */
export function goTo(address) {
  location.assign(address);
  return new Promise((resolve) => setTimeout(resolve, LEAVING_MS));
}
