// Between a line of watched text and the regular expression that stands for it.

const LONGEST = 120;
const NUMBER = String.raw`\d[\d.,]*`;
// How the watched text marks a line from outside the main content.
const MARK = /^\[(?:aside|menu|control)\] /;
const STARTS = { marked: String.raw`^(?:\[\w+\] )?`, plain: "^ *" };
// What stands for a number in the patterns that the server suggests.
const SUGGESTED_NUMBER = String.raw`\S*\d.*?`;

/** It matches the line, whatever its numbers. A long line is known by its start. */
export function patternFor(line) {
  const characters = [...line.replace(MARK, "").trim()];
  const start = characters.slice(0, LONGEST).join("");
  const escaped = start.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const general = escaped.replace(/\d+(?:(?:,|\\\.)\d+)*/g, NUMBER);
  const end = characters.length > LONGEST ? ".*" : "$";
  return `${MARK.test(line) ? STARTS.marked : STARTS.plain}${general}${end}`;
}

/** The line that a pattern stands for, with # for each number. Null if it is more than a line. */
export function lineOf(pattern) {
  const start = [...Object.values(STARTS), "^"].find((one) => pattern.startsWith(one));
  const text = pattern
    .slice(start?.length)
    .replaceAll(NUMBER, "#")
    .replaceAll(SUGGESTED_NUMBER, "#")
    .replace(/(?<!\\)\$$/, "")
    .replace(/\.\*$/, "…");
  const isPlain = /^(?:[^\\^$.*+?()[\]{}|]|\\\W)+$/.test(text);
  return isPlain ? text.replace(/\\(\W)/g, "$1") : null;
}
