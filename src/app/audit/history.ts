// Reading the audit log: a live list of summaries, and whole records.
import { computed, signal } from "@preact/signals-core";
import { onAbort, sleep } from "../../base/async.ts";
import type { AuditRecord } from "../../bridge/call.ts";
import type { Runtime } from "../runtime.ts";
import { AuditReader, type AuditLog } from "./reader.ts";
import { rulesRevision } from "./rules.ts";
import { RETAINED_RECORDS, summarize, type AuditSummary } from "./store.ts";

const FIRST_PAGE = 200;
const PAGE = 4000;
const ANNOUNCE_MS = 80;

/** The stored summaries in pages, newest first, so that a long log shows at once and never holds up the page. */
export async function* summaryPages(log: AuditLog): AsyncGenerator<AuditSummary[]> {
  const { audit: store } = log;
  const reader = new AuditReader(log);
  await store.flush();
  let before: string | undefined;
  for (let size = FIRST_PAGE; ; size = PAGE) {
    const summaries = (await store.db.open()).transaction("summaries").store;
    const rest = before === undefined ? null : IDBKeyRange.upperBound(before, true);
    const first = (await (await summaries.openKeyCursor(rest, "prev"))?.advance(size - 1))?.key;
    const page = await summaries.getAll(
      first === undefined ? rest : IDBKeyRange.bound(first, before ?? "~", false, true),
    );
    yield reader.summaries(page.reverse());
    if (first === undefined) return;
    before = first;
  }
}

export async function readRecord(log: AuditLog, id: string): Promise<AuditRecord | undefined> {
  return (await new AuditReader(log).records([id]))[0];
}

/** The list is one reading of the log. It starts afresh when the redaction rules change, or the log is cleared. */
export class AuditHistory {
  /** Newest first. */
  readonly summaries = signal<readonly AuditSummary[]>([]);
  readonly loading = signal(true);
  readonly #runtime: Runtime;
  readonly #onError: (error: unknown) => void;
  readonly #fresh = new Map<string, AuditRecord>();
  #isAnnouncing = false;
  #reading = new AbortController();

  /** `onError` is told where the log cannot be read. */
  constructor(runtime: Runtime, closed: AbortSignal, onError: (error: unknown) => void) {
    this.#runtime = runtime;
    this.#onError = onError;
    const onRecord = (record: AuditRecord): void => this.#note([record]);
    runtime.recordListeners.add(onRecord);
    runtime.audit.watch((change) => (change === "cleared" ? this.#restart() : this.#note(change)), closed);
    const unsubscribe = computed(() => rulesRevision(runtime)).subscribe(() => this.#restart());
    onAbort(closed, () => {
      runtime.recordListeners.delete(onRecord);
      unsubscribe();
      this.#reading.abort();
    });
  }

  async clear(): Promise<void> {
    await this.#runtime.audit.clear();
    this.#restart();
  }

  #restart(): void {
    this.#reading.abort();
    this.#reading = new AbortController();
    this.#fresh.clear();
    this.loading.value = true;
    this.summaries.value = [];
    this.#note([...this.#runtime.running.values()]);
    void this.#load(this.#reading.signal);
  }

  async #load(replaced: AbortSignal): Promise<void> {
    try {
      for await (const page of summaryPages(this.#runtime)) {
        if (replaced.aborted) return;
        this.summaries.value = merge(this.summaries.peek(), page);
      }
    } catch (error) {
      this.#onError(error);
    }
    if (!replaced.aborted) this.loading.value = false;
  }

  #note(records: AuditRecord[]): void {
    for (const record of records) this.#fresh.set(record.id, record);
    if (!this.#isAnnouncing) this.#announce().catch(this.#onError);
  }

  /** One batch at a time, so that a call's start never overtakes its end. */
  async #announce(): Promise<void> {
    this.#isAnnouncing = true;
    try {
      while (this.#fresh.size > 0) {
        await sleep(ANNOUNCE_MS);
        const replaced = this.#reading.signal;
        const fresh = Array.from(this.#fresh.values(), summarize).sort((one, other) => (one.id < other.id ? 1 : -1));
        this.#fresh.clear();
        const shown = await new AuditReader(this.#runtime).summaries(fresh);
        if (!replaced.aborted) this.summaries.value = merge(shown, this.summaries.peek());
      }
    } finally {
      this.#isAnnouncing = false;
    }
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
