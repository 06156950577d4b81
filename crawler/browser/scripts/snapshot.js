// Writes the page as HTML, with shadow roots and same-origin frames in place.
//
// What only a browser knows goes into two attributes, which lacewing/reading/html/measured.py
// reads. Nothing is moved or left out, so that a user's selectors match as they do in a browser.

const MARKS = "data-lacewing";
const PLACE = "data-lacewing-order";
const VOID_TAGS = /^(area|base|br|col|embed|frame|hr|img|input|link|meta|source|track|wbr)$/;
const WRITTEN_WHOLE = /^(head|math|script|style|svg|template)$/;
const BOX_TAGS = /^(address|article|aside|blockquote|body|d[dlt]|div|fig\w+|footer|form|h\d|header|html|li|main|nav|ol|p|pre|section|t[dhr]|table|ul)$/;
const URL_ATTRIBUTES = ["href", "src"];
const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
// HTML parsers nest no deeper than this.
const MAX_DEPTH = 500;

const escaped = (text) => text.replace(/[&<>"]/g, (sign) => ESCAPES[sign]);
// Past any field of a form that has the same name.
const read = (owner, name) => {
  const getter = Object.getOwnPropertyDescriptor(owner.prototype, name).get;
  return (node) => getter.call(node);
};
const [childNodesOf, attributesOf] = [read(Node, "childNodes"), read(Element, "attributes")];

function shownChildren(element) {
  const assigned = element.localName === "slot" ? element.assignedNodes() : [];
  const holder = element.shadowRoot ?? shadowRoots.get(element) ?? element;
  return assigned.length ? assigned : [...childNodesOf(holder)];
}

// A tag such as <span> or <my-card> that CSS sets on lines of its own. A link or an image that is
// the only thing in its parent is left as it is, so that it stays a link or an image.
function isBoxByStyle(element, style, parentStyle) {
  const tag = element.localName;
  if (BOX_TAGS.test(tag) || !(/^(span|code|label)$/.test(tag) || tag.includes("-"))) return false;
  const isInRow = /flex/.test(parentStyle.display) && parentStyle.flexDirection.startsWith("row");
  const isInFlow = style.float === "none" && style.position !== "absolute";
  return /^(block|flex|grid|list-item)$/.test(style.display) && isInFlow && !isInRow;
}

const keepsLines = (style) => /^(preserve|break)/.test(style.whiteSpaceCollapse);

// What an action typed may be a secret, and is not the page's own text.
const typedInto = new WeakSet();
addEventListener("beforeinput", (event) => typedInto.add(event.composedPath()[0]), true);
const valueShown = (field) => (typedInto.has(field) ? "" : field.value);

// The attribute that says how a field began, and what it would have to be now.
function fieldState(element) {
  if (element.localName === "option") return ["selected", element.selected ? "" : null];
  if (element.localName !== "input" || /^(hidden|file)$/.test(element.type)) return [];
  if (/^(checkbox|radio)$/.test(element.type)) return ["checked", element.checked ? "" : null];
  return ["value", (element.type !== "password" && valueShown(element)) || null];
}

function attributeText(element) {
  const [stateName, state] = fieldState(element);
  let text = typeof state === "string" ? ` ${stateName}="${escaped(state)}"` : "";
  for (const { name, value } of attributesOf(element)) {
    if (name.startsWith(MARKS) || name === stateName) continue;
    // A frame's addresses are relative to the frame.
    const isForeign = element.ownerDocument !== document && URL_ATTRIBUTES.includes(name);
    text += ` ${name}="${escaped(isForeign ? String(element[name] ?? value) : value)}"`;
  }
  return text;
}

function writeChildren(out, element, style, context) {
  const present = shownChildren(element);
  const nodes = withRowsGone(element, present) ?? present;
  const places = context.isPlain || nodes !== present ? null : readingOrder(style, nodes);
  // The items of a flex or grid container stand apart, with no space between them in the source.
  const gap = !context.isPlain && /flex|grid/.test(style.display) ? " " : "";
  for (const node of nodes) {
    if (typeof node === "string") out.push(node);
    else if (node.nodeType === Node.TEXT_NODE) out.push(escaped(node.data));
    else if (node.nodeType === Node.ELEMENT_NODE) {
      writeElement(out, node, style, places?.get(node), context);
    }
    if (gap) out.push(gap);
  }
}

function writeFrame(out, frame, context) {
  const body = frame.contentDocument?.body;
  if (!body || !isRendered(frame) || frame.clientHeight <= 1) return;
  out.push("<div>");
  writeChildren(out, body, styleOf(body), context);
  out.push("</div>");
}

function writeElement(out, element, parentStyle, place, outer) {
  const tag = element.localName;
  if (tag === "noscript") return;
  const style = styleOf(element);
  // Code and formulas are read as the text that they hold, whatever their layout.
  const isPlain = outer.isPlain || matches(element, "pre, code, .katex, mjx-container");
  const context = { isPlain, depth: outer.depth + 1 };
  const isFrame = tag === "iframe" || tag === "frame";
  if (WRITTEN_WHOLE.test(tag) || context.depth > MAX_DEPTH) {
    out.push(element.outerHTML);
    return;
  }
  const marks = outer.isPlain ? [] : [sightOf(element, style)].filter(Boolean);
  if (!outer.isPlain && isBoxByStyle(element, style, parentStyle)) marks.push("box");
  if (!isPlain && keepsLines(style) !== keepsLines(parentStyle)) {
    marks.push(keepsLines(style) ? "lines" : "flows");
  }
  const measures =
    (marks.length ? ` ${MARKS}="${marks.join(" ")}"` : "") +
    (place === undefined ? "" : ` ${PLACE}="${place}"`);
  // A parser would drop the frames' content from a <frameset>.
  const written = { frameset: "div", frame: "iframe" }[tag] ?? tag;
  out.push(`<${written}${attributeText(element)}${measures}>`);
  if (tag === "textarea") out.push(escaped(valueShown(element)));
  else if (!isFrame) writeChildren(out, element, style, context);
  if (!VOID_TAGS.test(written)) out.push(`</${written}>`);
  if (isFrame) writeFrame(out, element, context);
}

function htmlOf(element) {
  const [out, around] = [[], styleOf(element.parentElement ?? element)];
  writeElement(out, element, around, undefined, { isPlain: false, depth: 0 });
  return out.join("");
}

// The page's address and its HTML, which is null if it is longer than `limit`.
function snapshot(limit) {
  const root = document.documentElement;
  const doctype = document.compatMode === "BackCompat" ? "" : "<!DOCTYPE html>";
  const html = doctype + (root ? htmlOf(root) : "");
  freeze();
  return [location.href, html.length > limit ? null : html.toWellFormed()];
}
