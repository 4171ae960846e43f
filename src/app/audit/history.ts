// Reading the audit log: a live list of summaries, and whole records.
import { signal } from "@preact/signals-core";
import { onAbort } from "../../base/async.ts";
import type { AuditRecord } from "../../bridge/call.ts";
import type { Runtime } from "../runtime.ts";
import { RETAINED_RECORDS, summarize, type AuditStore, type AuditSummary } from "./store.ts";

const FIRST_PAGE = 200;
const PAGE = 4000;
const ANNOUNCE_MS = 80;

/** The stored summaries in pages, newest first, so that a long log shows at once and never holds up the page. */
export async function* summaryPages(store: AuditStore): AsyncGenerator<AuditSummary[]> {
  await store.flush();
  let before: string | undefined;
  for (let size = FIRST_PAGE; ; size = PAGE) {
    const summaries = (await store.db.open()).transaction("summaries").store;
    const rest = before === undefined ? null : IDBKeyRange.upperBound(before, true);
    const first = (await (await summaries.openKeyCursor(rest, "prev"))?.advance(size - 1))?.key;
    yield (
      await summaries.getAll(first === undefined ? rest : IDBKeyRange.bound(first, before ?? "~", false, true))
    ).reverse();
    if (first === undefined) return;
    before = first;
  }
}

export async function readRecord({ audit, running }: Runtime, id: string): Promise<AuditRecord | undefined> {
  await audit.flush();
  return running.get(id) ?? (await audit.db.open()).get("records", id);
}

export class AuditHistory {
  /** Newest first. */
  readonly summaries = signal<readonly AuditSummary[]>([]);
  readonly loading = signal(true);
  /** Rejects where the log cannot be read. */
  readonly loaded: Promise<void>;
  readonly #runtime: Runtime;
  readonly #fresh = new Map<string, AuditSummary>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #cleared = false;

  constructor(runtime: Runtime, closed: AbortSignal) {
    this.#runtime = runtime;
    const onRecord = (record: AuditRecord): void => this.#note([summarize(record)]);
    runtime.running.forEach(onRecord);
    runtime.recordListeners.add(onRecord);
    onAbort(closed, () => runtime.recordListeners.delete(onRecord));
    runtime.audit.watch((change) => (change === "cleared" ? this.#empty() : this.#note(change)), closed);
    this.loaded = this.#load(closed).finally(() => (this.loading.value = false));
  }

  async clear(): Promise<void> {
    await this.#runtime.audit.clear();
    this.#empty();
  }

  async #load(closed: AbortSignal): Promise<void> {
    for await (const page of summaryPages(this.#runtime.audit)) {
      if (closed.aborted || this.#cleared) return;
      this.summaries.value = merge(this.summaries.peek(), page);
    }
  }

  #empty(): void {
    this.#cleared = true;
    this.#fresh.clear();
    this.summaries.value = [];
  }

  #note(summaries: AuditSummary[]): void {
    for (const summary of summaries) this.#fresh.set(summary.id, summary);
    if (this.#timer) return;
    this.#timer = setTimeout(() => {
      const fresh = [...this.#fresh.values()].sort((one, other) => (one.id < other.id ? 1 : -1));
      this.#timer = undefined;
      this.#fresh.clear();
      this.summaries.value = merge(fresh, this.summaries.peek());
    }, ANNOUNCE_MS);
  }
}

/** Two lists that are each newest first, as one. Where both have a call, the first list's is kept. */
function merge(preferred: readonly AuditSummary[], others: readonly AuditSummary[]): AuditSummary[] {
  const merged: AuditSummary[] = [];
  for (let at = 0, otherAt = 0; merged.length < RETAINED_RECORDS;) {
    const one = preferred[at];
    const other = others[otherAt];
    const next = one && (!other || one.id >= other.id) ? one : other;
    if (!next) break;
    merged.push(next);
    if (one?.id === next.id) at++;
    if (other?.id === next.id) otherAt++;
  }
  return merged;
}
