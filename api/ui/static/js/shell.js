// What every screen does.

import { $, fill } from "./dom.js";
import { forgetKey, onKeyForgotten, storedKey } from "./key.js";

function startAfresh() {
  fill($("main"));
  location.reload();
}

$("#forget-key").hidden = !storedKey();
$("#forget-key").addEventListener("click", () => {
  forgetKey();
  fill($("main"));
  location.assign("/");
});
onKeyForgotten(startAfresh);
// Back may bring a screen out of the browser's memory, as it was drawn for an earlier key.
addEventListener("pageshow", ({ persisted }) => persisted && startAfresh());

// Following the link would make a history entry, without the run that this one keeps.
$(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  $("main").focus();
});
