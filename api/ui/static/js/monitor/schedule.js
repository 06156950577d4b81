// A monitor's interval or cron expression, as the controls of a form and as words.

import { $, el, fill } from "../dom.js";
import { every } from "../format.js";

const DAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
// The expressions that the controls can write: a time, on a day of the month or on weekdays.
const PLAIN = /^(\d\d?) (\d\d?) (?:([1-9]|1\d|2[0-8]) \* \*|\* \* (\*|[0-6](?:,[0-6])*))$/;
const UNITS = Object.entries({ day: 86400, hour: 3600, minute: 60 });

export function setUpTimeZones(form) {
  const option = (value) => el("option", { value });
  fill($("#time-zones", form), Intl.supportedValuesOf("timeZone").map(option));
  form.elements.timezone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** A form's values as a monitor's options. */
export function withSchedule({ timing, time, days, day, ...options }) {
  if (!time) return options;
  const [hour, minute] = time.split(":").map(Number);
  return { ...options, schedule: `${minute} ${hour} ${day ?? "*"} * ${days?.join(",") ?? "*"}` };
}

/** The other way. */
export function asControls({ schedule, timezone, interval_seconds: seconds, ...options }) {
  if (!schedule) return { ...options, timing: "interval", interval_seconds: exactly(seconds) };
  const [, minute, hour, day, days] = schedule.match(PLAIN) ?? [];
  const timing = day ? "monthly" : days ? "days" : "cron";
  const time = hour && `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  return { ...options, timing, schedule, timezone, time, day, days: days?.split(",") };
}

export function scheduleInWords(config) {
  const { timing, schedule, timezone, time, day, days } = asControls(config);
  if (timing === "interval") return every(config.interval_seconds);
  if (timing === "cron") return `on the schedule ${schedule} (${timezone})`;
  const named = days && new Intl.ListFormat("en").format(days.map((one) => DAYS[one] ?? "day"));
  return `${day ? `on day ${day} of each month` : `every ${named}`} at ${time} (${timezone})`;
}

function exactly(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds % size === 0) ?? ["second", 1];
  return `${seconds / size} ${unit}${seconds === size ? "" : "s"}`;
}
