// Whether a reader sees an element.

const NAMED_AS_HIDDEN = /hidden|d-none|sr-only/i;
const PANEL_GROUP = /(?<![a-z])tabs?(?![a-z])|tab(bed|content)|accordion|collaps|faq/i;
const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [role=tooltip], [role=menu]";
const FAR_OFF_SCREEN_PX = 1000;

// A form's fields stand in for its own properties, so a field may well be called `matches`.
const matches = (element, selector) => Element.prototype.matches.call(element, selector);
const isRendered = (element) => element.checkVisibility?.({ visibilityProperty: true }) ?? true;

// What is in the head is never shown, so to be there is all that it can do.
const shows = (elements) => elements.some((one) => isRendered(one) || matches(one, "head *, script"));

// Transparent elements are left in: most fade in when they are scrolled to.
function isHidden(element, style) {
  if (style.display === "none") return true;
  if (style.visibility !== "visible") return ![...element.querySelectorAll("*")].some(isRendered);
  if (style.position !== "absolute") return false;
  const box = element.getBoundingClientRect();
  const isClipped = box.width <= 1 && box.height <= 1 && style.overflow !== "visible";
  return isClipped || box.right + view.pageLeft < -FAR_OFF_SCREEN_PX;
}

// Whether a hidden element is a tab or a fold that a click would open.
function isPanel(element) {
  if (matches(element, DIALOGS)) return false;
  const label = element.id && `[aria-controls~="${CSS.escape(element.id)}"]`;
  const toggle = "[aria-expanded=false]:not([aria-haspopup]):not([aria-controls])";
  const before = element.previousElementSibling;
  return Boolean(
    (label && element.getRootNode().querySelector(label)) ||
      (before && matches(before, `${toggle}, :has(> ${toggle})`)) ||
      PANEL_GROUP.test(element.parentElement?.getAttribute("class") ?? ""),
  );
}

// "hidden", or "shown" where the attributes alone would say otherwise. Else nothing.
function sightOf(element, style) {
  if (isHidden(element, style)) return isPanel(element) ? "shown" : "hidden";
  const claim = element.hidden || NAMED_AS_HIDDEN.test(element.getAttribute("class") ?? "");
  // With no style sheet loaded, a class that hides has had no chance to.
  return claim && element.ownerDocument.styleSheets.length ? "shown" : "";
}
