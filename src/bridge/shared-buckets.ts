// Token buckets that all tabs share, and that outlast a reload.
//
// A bucket is one number: the time at which it will be full again. A call moves that on by its cost. Each tab keeps its
// own copy, so reading one waits for nothing, and tells the others what it has spent. Storage serves the next tab to open.
import { asRecord, tryParseJson } from "../base/json.ts";
import type { Platform } from "../base/platform.ts";

const FORMAT_VERSION = 1;
/** The longest that a tab keeps what it has spent to itself. */
const TELL_AFTER_MS = 250;
/** The largest part of a bucket that it keeps to itself. */
const MOST_UNTOLD = 0.1;

export interface Bucket {
  key: string;
  /** How long it takes to win back one call. */
  costMs: number;
  burst: number;
}

type Spending = [key: string, spentMs: number, fullAt: number][];

export class SharedBuckets {
  readonly #fullAt = new Map<string, number>();
  readonly #untoldMs = new Map<string, number>();
  /** What storage told before the message did, so that it does not count twice. */
  readonly #readAhead = new Map<string, number>();
  readonly #platform: Platform;
  readonly #name: string;
  readonly #tellTabs: (spending: Spending) => void;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(platform: Platform, name: string, closed: AbortSignal) {
    this.#platform = platform;
    this.#name = name;
    this.#tellTabs = platform.channel<Spending>(name, (spending) => this.#hear(spending), closed);
    this.catchUp();
  }

  /** Takes from storage what was spent before this tab began to listen, or is still on its way to it. */
  catchUp(): void {
    for (const [key, fullAt] of Object.entries(this.#read() ?? {})) {
      if (typeof fullAt !== "number" || fullAt <= (this.#fullAt.get(key) ?? Date.now())) continue;
      this.#fullAt.set(key, fullAt);
      this.#readAhead.set(key, fullAt);
    }
  }

  /** How long until it has room for this many calls. */
  waitMs(bucket: Bucket, calls = 1): number {
    return Math.max(0, Math.round(this.#owedMs(bucket) - (bucket.burst - calls) * bucket.costMs) || 0);
  }

  /** Counts a call, even where there is no room. The debt then delays the next. */
  spend(bucket: Bucket): void {
    const { key, costMs, burst } = bucket;
    const owedMs = this.#owedMs(bucket);
    const untoldMs = Math.min(this.#untoldMs.get(key) ?? 0, owedMs) + costMs;
    this.#fullAt.set(key, Date.now() + owedMs + costMs);
    this.#untoldMs.set(key, untoldMs);
    const isHalfEmpty = this.waitMs(bucket, burst / 2) > 0;
    if (isHalfEmpty || untoldMs >= burst * costMs * MOST_UNTOLD) this.#tell();
    else this.#timer ??= setTimeout(() => this.#tell(), TELL_AFTER_MS);
  }

  #owedMs({ key, costMs, burst }: Bucket): number {
    const now = Date.now();
    // A clock that was put back must not close the bucket for that long.
    const latest = now + 2 * burst * costMs;
    if (Number(this.#fullAt.get(key)) > latest) this.#fullAt.set(key, latest);
    return Math.max(0, (this.#fullAt.get(key) ?? 0) - now);
  }

  #hear(spending: Spending): void {
    for (const [key, spentMs, fullAt] of spending) {
      if (this.#readAhead.get(key) === fullAt) this.#readAhead.delete(key);
      else this.#fullAt.set(key, Math.max(fullAt, (this.#fullAt.get(key) ?? 0) + spentMs));
    }
  }

  #tell(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const now = Date.now();
    const spending: Spending = [];
    for (const [key, fullAt] of this.#fullAt) {
      const untoldMs = this.#untoldMs.get(key);
      if (fullAt <= now) this.#fullAt.delete(key);
      else if (untoldMs) spending.push([key, untoldMs, fullAt]);
    }
    this.#untoldMs.clear();
    if (spending.length === 0) return;
    this.#tellTabs(spending);
    this.#write();
  }

  /** Gives nothing where storage is blocked, or holds what a newer version wrote. */
  #read(): Record<string, unknown> | undefined {
    try {
      const { version, value } = asRecord(tryParseJson(this.#platform.storage("device").getItem(this.#name) ?? ""));
      return Number(version) > FORMAT_VERSION ? undefined : asRecord(value);
    } catch {
      return undefined;
    }
  }

  #write(): void {
    if (!this.#read()) return;
    const text = JSON.stringify({ version: FORMAT_VERSION, value: Object.fromEntries(this.#fullAt) });
    try {
      this.#platform.storage("device").setItem(this.#name, text);
    } catch {
      // With storage full, the limit still holds among the tabs that are open.
    }
  }
}
