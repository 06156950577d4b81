// Where a monitor's alerts go, a way to try that, and what became of those sent.

import { call, get } from "../api.js";
import { el, fill } from "../dom.js";
import { ago, capital, dotted } from "../format.js";
import { attempt, badge, empty, waiting } from "../parts/notices.js";
import { entry } from "../parts/tables.js";
import { actionButton } from "../presses.js";

const MOST_DELIVERIES = 1000;
const MOST_SHOWN = 50;

export function alertsView(path, { channels }) {
  if (!channels.length) {
    return empty(
      "Alerts go nowhere yet",
      "Under Options, give an email address, a chat or a webhook.",
    );
  }
  const [outcome, sent] = [el("div", { role: "status" }), el("div", waiting("Loading"))];

  async function tryThem() {
    fill(outcome, waiting("Sending"));
    const { deliveries } = await call("POST", `${path}/test`);
    fill(outcome, el("ul.entries", deliveries.map(row)));
  }

  attempt(sent, async () => {
    const { items } = await get(`${path}/deliveries`, { limit: MOST_DELIVERIES });
    const lastTries = new Map(items.map((one) => [`${one.channel} ${one.event_id}`, one]));
    const latest = [...lastTries.values()].slice(-MOST_SHOWN).reverse();
    const nothing = empty("Nothing has been sent", "Each alert appears here.");
    fill(sent, latest.length ? el("ul.entries", latest.map(row)) : nothing);
  });
  const where = `Alerts go by ${new Intl.ListFormat("en").format(channels)}.`;
  const button = actionButton("button", "Send a test alert", tryThem, outcome);
  return el(
    "div.stack",
    el("div.heading", el("p", where), button),
    outcome,
    el("h2", "Sent"),
    sent,
  );
}

function row({ channel, event, sent_at, delivered, status, error, will_retry }) {
  const cause = !delivered && (error ?? `HTTP ${status}`);
  const note = dotted(event, cause, will_retry && "it will be tried again");
  return entry(
    capital(channel),
    [ago(sent_at), ` · ${note}`],
    badge(delivered ? "delivered" : "failed"),
  );
}
