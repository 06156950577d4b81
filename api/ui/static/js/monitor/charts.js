// How each watched number has moved.

import { get } from "../api.js";
import { el } from "../dom.js";
import { capital, words } from "../format.js";
import { SIZE, svg } from "../parts/chart.js";

const MOST_CHECKS = 200;
const MOST_CHARTS = 4;
const MARGIN = 8;
const TIMES = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });

/** The number that a condition is about comes first, and then those that have moved. */
export async function numberCharts(path, { scope, config }) {
  if (scope === "site") return [];
  const { items } = await get(`${path}/checks`, { limit: MOST_CHECKS });
  const read = items.filter((check) => check.numbers);
  // The monitor may have watched another page before.
  const checks = read.filter((check) => check.final_url === read[0].final_url).reverse();
  const series = Object.keys(checks.at(-1)?.numbers ?? {}).map((name) => ({
    name,
    points: checks
      .filter(({ numbers }) => Object.hasOwn(numbers, name))
      .map(({ checked_at, numbers }) => [Date.parse(checked_at), numbers[name]]),
  }));
  const rank = ({ name, points }) =>
    2 * `.${name}`.endsWith(`.${config.field}`) + points.some(([, y]) => y !== points[0][1]);
  return series
    .sort((a, b) => rank(b) - rank(a))
    .slice(0, MOST_CHARTS)
    .map(card);
}

function card({ name, points }) {
  const values = points.map(([, value]) => value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const minimumFractionDigits = values.every(Number.isInteger) ? 0 : 2;
  const { format } = new Intl.NumberFormat("en", {
    minimumFractionDigits,
    maximumFractionDigits: 10,
  });
  const range = `From ${format(least)} to ${format(most)}`;
  const summary = least === most ? "It has not moved." : range;
  return el(
    "section.card.pace",
    el(
      "div",
      el("h2.muted.small", capital(words(name))),
      el("p.figure", el("strong", format(values.at(-1)))),
      el("p.muted.small", summary),
    ),
    points.length > 1 && chart(points, least, most, summary),
  );
}

/** In steps, since a value holds until a check finds another. */
function chart(points, least, most, label) {
  const [[start], [end]] = [points[0], points.at(-1)];
  const share = (value) => (least === most ? 0.5 : (value - least) / (most - least));
  const x = (time) => ((time - start) / (end - start || 1)) * (SIZE - MARGIN);
  const y = (value) => SIZE - MARGIN - share(value) * (SIZE - 2 * MARGIN);
  const line = points
    .flatMap(([time, value], index) => {
      const until = points[index + 1] ? x(points[index + 1][0]) : SIZE;
      return [`${x(time)},${y(value)}`, `${until},${y(value)}`];
    })
    .join(" ");
  const drawing = svg("svg", { viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: "none" });
  drawing.append(svg("polyline", { points: line }));
  return el(
    "div.chart",
    { role: "img", "aria-label": label },
    drawing,
    el("div.axis", el("span", TIMES.format(start)), el("span", TIMES.format(end))),
  );
}
