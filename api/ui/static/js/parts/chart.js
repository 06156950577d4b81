// A small chart of a count that grows over time.

import { el } from "../dom.js";
import { duration, number } from "../format.js";

export const SIZE = 100;
const MOST_POINTS = 200;

/** `points` are `[seconds, count]`, in order. */
export function growthChart(points, noun) {
  const [seconds, total] = points.at(-1);
  const step = Math.ceil(points.length / MOST_POINTS);
  const drawn = [[0, 0], ...points.filter((_, index) => (points.length - 1 - index) % step === 0)];
  const line = drawn
    .map(([x, y]) => `${(x / seconds) * SIZE},${SIZE - (y / total) * SIZE}`)
    .join(" ");
  const label = `${number(total)} ${noun} in ${duration(seconds)}`;
  const chart = svg("svg", { viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: "none" });
  chart.append(
    svg("polygon", { points: `${line} ${SIZE},${SIZE}` }),
    svg("polyline", { points: line }),
  );
  return el(
    "div.chart",
    { role: "img", "aria-label": label },
    el("span", `${number(total)} ${noun}`),
    chart,
    el("div.axis", el("span", "0 s"), el("span", duration(seconds))),
  );
}

export function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
