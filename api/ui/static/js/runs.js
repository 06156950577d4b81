// A run stays with its history entry, so that Reload and Back fetch nothing again.

import { keyTag } from "./key.js";

/** Adds to what this entry keeps. */
export function keepRun(parts) {
  try {
    history.replaceState({ ...keptRun(), ...parts, owner: keyTag() }, "");
  } catch {
    // It is past the browser's limit, so a reload runs it again.
  }
}

/** Whether this entry was made with a key that has since been forgotten or replaced. */
export const isOthersRun = () => Boolean(history.state?.owner) && history.state.owner !== keyTag();

export const keptRun = () => (isOthersRun() ? {} : (history.state ?? {}));
