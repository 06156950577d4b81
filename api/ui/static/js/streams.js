// Server-Sent Events, read with fetch because EventSource can send neither a key nor a body.

import { Problem, connected, lostConnection, send } from "./api.js";

const RECONNECT_MS = 2000;

/** Each event up to `done`, with its `eventId`. An `error` event or an early end is thrown. */
export async function* events(method, path, options) {
  let eventId = null;
  for await (const line of lines(await send(method, path, options))) {
    if (line.startsWith("id: ")) eventId = line.slice(4);
    if (!line.startsWith("data: ")) continue;
    const event = JSON.parse(line.slice(6));
    if (event.type === "error") throw new Problem(event.error);
    yield Object.assign(event, { eventId });
    if (event.type === "done") return;
  }
  throw lostConnection();
}

/** A job's events without their content. A break is told as `interrupted`, and then mended. */
export async function* jobEvents(id) {
  for (let after; ;) {
    const options = {
      query: { brief: true },
      headers: after && { "Last-Event-ID": after },
    };
    try {
      for await (const event of events("GET", `/v1/crawl/${id}/events`, options)) {
        after = event.eventId ?? after;
        yield event;
      }
      return;
    } catch (error) {
      if (!error.mayPass) throw error;
      yield { type: "interrupted", error };
      await pause(RECONNECT_MS);
    }
  }
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  try {
    for (let chunk; !(chunk = await connected(reader.read())).done;) {
      const found = chunk.value.split("\n");
      found[0] = unfinished + found[0];
      unfinished = found.pop();
      yield* found;
    }
  } finally {
    // A stream that has already broken refuses to be cancelled.
    reader.cancel().catch(() => {});
  }
}
