// Calls to the public routes. Every failure is thrown as a Problem.

import { askForKey, needsKey, storedKey } from "./key.js";

export class Problem extends Error {
  /** `body` is a problem as the API sends it. */
  constructor(body) {
    super(body.detail);
    this.body = body;
  }

  /** Whether the same request may well work later. */
  get mayPass() {
    return Boolean(this.body.retryable || this.body.status >= 500);
  }

  static local(title, detail, hint, retryable = false) {
    return new Problem({ title, detail, retryable, diagnostics: { hint } });
  }
}

const noKey = () =>
  Problem.local("No key", "This server needs an API key.", "Reload the page to enter one.");

export const lostConnection = () =>
  Problem.local(
    "The server is out of reach",
    "The connection to Lacewing failed or broke off.",
    "Check that `lacewing serve` is running, then try again.",
    true,
  );

export async function requireKey() {
  if (needsKey() && !storedKey() && !(await askForKey())) throw noKey();
}

export async function send(method, path, { query, body, headers, signal } = {}) {
  await requireKey();
  const key = storedKey();
  const response = await connected(
    fetch(query ? `${path}?${new URLSearchParams(query)}` : path, {
      method,
      signal,
      headers: { ...headers, ...(key && { Authorization: `Bearer ${key}` }) },
      body: body && JSON.stringify(body),
    }),
  );
  if (response.ok) return response;
  const problem = await problemOf(response);
  // The request log has no entry for the screens' own routes, or for a key that was refused.
  if (path.startsWith("/ui/") || response.status === 401) problem.body.request_id = null;
  if (response.status !== 401) throw problem;
  // Another call may have got a new key while this one was on its way.
  if (key === storedKey() && !(await askForKey(key ? problem.message : ""))) throw problem;
  return send(method, path, { query, body, headers, signal });
}

export async function call(method, path, body) {
  return connected((await send(method, path, { body })).json());
}

export async function get(path, query) {
  return connected((await send("GET", path, { query })).json());
}

/** Gives a network failure a form that the screens can show. */
export async function connected(promise) {
  try {
    return await promise;
  } catch {
    throw lostConnection();
  }
}

async function problemOf(response) {
  // A proxy's error is no problem of ours, and a typed site's stands in an envelope.
  const body = await response.json().catch(() => null);
  const problem = body?.error ?? body;
  if (problem?.code && problem.detail) return new Problem(problem);
  const detail = `The answer was HTTP ${response.status}, and did not come from Lacewing.`;
  return Problem.local("The request failed", detail, "Check any proxy in between.", true);
}
