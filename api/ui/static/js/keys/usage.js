// A month's credits.

import { get } from "../api.js";
import { $, el, fill } from "../dom.js";
import { number } from "../format.js";
import { empty } from "../parts/notices.js";
import { table } from "../parts/tables.js";

// By the server's clock, which the first answer tells.
let thisMonth;

const figure = (label, value) =>
  el(
    "div.card",
    el("p.muted", label),
    el("p.figure", el("strong", value === null ? "No limit" : number(value))),
  );

const row = ({ day, route, kind, credits }) => [day, el("code", route), kind, number(credits)];

export async function showUsage() {
  const month = thisMonth && $("#month").value;
  const usage = await get("/v1/usage", month ? { month } : {});
  thisMonth ??= $("#month").max = usage.month;
  // What remains is as of now, so it has no place beside another month's figures.
  const isCurrent = usage.month === thisMonth;
  $("#month").value = usage.month;
  fill(
    $("#usage"),
    el(
      "div.figures",
      figure("Credits spent", usage.credits),
      isCurrent && figure("Credits left", usage.remaining_credits),
      figure("Test credits spent", usage.test_credits),
      isCurrent && figure("Test credits left today", usage.remaining_test_credits),
    ),
    usage.items.length
      ? table(["Day", "Route", "Key", "Credits"], usage.items.map(row))
      : empty("Nothing was spent in this month", "A page costs 1 credit, or 5 in the browser."),
  );
}
