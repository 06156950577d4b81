// What a job's events add up to. Of each page it keeps only a line for the lists.

import { get } from "../api.js";

export class Progress {
  extracted = [];
  failed = [];
  // In a refresh: what was added, modified or removed.
  changed = [];
  // By URL: all that was found, what still waits, and what was left out.
  discovered = new Map();
  queued = new Map();
  skipped = new Map();
  // `[seconds, pages]` at each commit.
  points = [];
  frontier = null;
  pagesPerMinute = 0;
  activity = "";
  #skippedPosition = {};

  constructor(report) {
    this.report = report;
    this.warnings = report.warnings;
    // The events of a job that has ended add up to nothing true until the last has come.
    this.isReplaying = !this.isOpen;
    if (report.url) this.find(report.url);
  }

  get isOpen() {
    return ["queued", "running"].includes(this.report.status);
  }

  get isRefresh() {
    return Boolean(this.report.options.since);
  }

  get counts() {
    const { frontier, report, extracted, failed } = this;
    const lines = extracted.length + failed.length;
    const { skipped } = (this.isOpen && frontier) || report;
    const remaining = report.kind === "batch" ? report.total - lines : report.remaining;
    return {
      changed: this.changed.length,
      discovered: frontier?.discovered ?? Math.max(report.total, this.discovered.size),
      queued: Math.max(0, this.isOpen ? (frontier?.queued ?? remaining) : remaining),
      extracted: extracted.length,
      failed: failed.length,
      skipped: Object.values(skipped).reduce((sum, n) => sum + n, 0),
    };
  }

  add(event) {
    if (event.type === "stage") this.activity = event.message;
    if (event.type === "fetching") this.activity = `Fetching ${event.urls[0]}`;
    if (event.type === "warning" && this.isOpen) this.warnings = [event.message];
    if (event.type === "page") this.#addPage(event);
    if (event.type === "frontier") {
      this.frontier = event;
      for (const url of event.new_urls) this.find(url);
    }
    if (event.type === "done") {
      this.report = event;
      this.isReplaying = false;
      if (this.frontier) this.frontier = { ...this.frontier, ...event };
      this.warnings = event.warnings;
    }
  }

  /** A batch may list a URL twice, or as it was typed, so there the `key` is its index. */
  find(url, key = url) {
    if (this.discovered.has(key)) return;
    this.discovered.set(key, { url });
    this.queued.set(key, this.discovered.get(key));
  }

  /** Events only count what is skipped, so its URLs are asked for. Resolves to whether any came. */
  async readMoreSkipped() {
    const known = this.skipped.size;
    const query = { ...this.#skippedPosition, limit: 1000 };
    const { items, next_cursor: cursor } = await get(`/v1/crawl/${this.report.id}/skipped`, query);
    for (const skip of items) {
      if (!this.skipped.has(skip.url)) this.skipped.set(skip.url, skip);
      this.find(skip.url);
      this.queued.delete(skip.url);
    }
    if (cursor) this.#skippedPosition = { cursor };
    return Boolean(cursor) || this.skipped.size > known;
  }

  #addPage(event) {
    const { ok, url, cursor, page_type, change, duplicate_of, elapsed_seconds: seconds } = event;
    const title = event.metadata?.title;
    const line = {
      url,
      cursor,
      title,
      page_type,
      change,
      duplicate_of,
      reason: event.error?.detail,
    };
    if (change && change !== "unchanged") {
      this.changed.push({ ...line, diff: event.diff, fields: event.fields });
    }
    if (change !== "removed") (ok ? this.extracted : this.failed).push(line);
    for (const key of [url, event.requested_url, event.index]) this.queued.delete(key);
    this.pagesPerMinute = event.pages_per_minute;
    if (this.points.at(-1)?.[0] === seconds) this.points.pop();
    this.points.push([seconds, Number(cursor) + 1]);
  }
}
