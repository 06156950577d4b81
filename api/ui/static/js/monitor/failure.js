/** What a monitor's `last_error` means for it. */
export function failureTitle({ last_hash, last_status }) {
  if (last_status !== "error") return "A condition cannot be tested";
  return last_hash ? "The latest check failed" : "Not read, so nothing is watched";
}
