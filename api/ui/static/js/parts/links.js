// Addresses that came from the web.

import { el } from "../dom.js";

/** Null unless it is http(s) and elsewhere: this server would take a link to itself as the user's. */
export function remoteUrl(text) {
  if (!URL.canParse(text)) return null;
  const { protocol, origin, href } = new URL(text);
  return ["http:", "https:"].includes(protocol) && origin !== location.origin ? href : null;
}

/** A link if the address is safe, or else only its text. */
export function remoteLink(url, text = url) {
  const href = remoteUrl(url);
  return href ? el("a", { href, target: "_blank", rel: "noreferrer" }, text) : el("span", text);
}

export const readLink = (url, label = "Read") =>
  el("a.button.small", { href: `/page?${new URLSearchParams({ url })}` }, label);
