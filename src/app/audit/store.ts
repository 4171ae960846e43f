// The audit log in IndexedDB. Each record has a key of its own, so tabs write side by side and lose nothing.
import { unwrap, type DBSchema, type IDBPDatabase } from "idb";
import { messageOf } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import type { AuditRecord } from "../../bridge/call.ts";
import type { AuditSink } from "../../bridge/stages/audit.ts";
import { database, type Database } from "../database.ts";

export const RETAINED_RECORDS = 100_000;
const SUMMARY_CHARS = 200;
/** Finished calls are written together, this long after the first of them. */
const FLUSH_MS = 150;
const RETRY_MS = 5000;
const MOST_UNSAVED = 5000;
const WRITES_BETWEEN_PRUNINGS = 1000;

/** A record without its result, and with only the start of its arguments: enough to list and search. */
export type AuditSummary = Omit<AuditRecord, "result">;

export interface AuditSchema extends DBSchema {
  summaries: { key: string; value: AuditSummary };
  records: { key: string; value: AuditRecord };
  /** The ids that the remote endpoint has yet to accept. */
  outbox: { key: string; value: true };
}

const STORES = ["summaries", "records", "outbox"] as const;

export function summarize({ result: _result, ...record }: AuditRecord): AuditSummary {
  return { ...record, arguments: clip(record.arguments, SUMMARY_CHARS) };
}

export class AuditStore implements AuditSink {
  readonly db: Database<AuditSchema>;
  readonly name: string;
  /** While set, stored records are also queued for the remote endpoint, and this is told. */
  onQueued: (() => void) | undefined;
  readonly #tabs: BroadcastChannel;
  readonly #onProblem: (message: string) => void;
  readonly #closed: AbortSignal;
  #unsaved: AuditRecord[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #writesUntilPruning = 1;

  constructor(name: string, onProblem: (message: string) => void, signal: AbortSignal) {
    this.name = name;
    this.#onProblem = onProblem;
    this.#closed = signal;
    this.#tabs = new BroadcastChannel(name);
    this.db = database<AuditSchema>(name, [
      (db) => {
        db.createObjectStore("summaries", { keyPath: "id" });
        db.createObjectStore("records", { keyPath: "id" });
        db.createObjectStore("outbox");
      },
    ]);
    addEventListener("pagehide", () => void this.flush(), { signal });
    addEventListener("visibilitychange", () => void this.flush(), { signal });
    signal.addEventListener("abort", () => {
      this.#tabs.close();
      void this.flush();
    });
  }

  commit(record: AuditRecord): Promise<void> {
    return this.#write([record]);
  }

  append(record: AuditRecord): void {
    this.#unsaved.push(record);
    this.#timer ??= setTimeout(() => void this.flush(), FLUSH_MS);
  }

  /** Writes what is waiting. What cannot be written is kept, up to a bound, and tried again. */
  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const records = this.#unsaved.splice(0);
    try {
      if (records.length > 0) await this.#write(records);
    } catch (error) {
      this.#unsaved = [...records, ...this.#unsaved].slice(-MOST_UNSAVED);
      this.#onProblem(
        `Recent calls could not be added to the activity log (${messageOf(error)}). Export and clear it, or free some space.`,
      );
      if (!this.#closed.aborted) this.#timer ??= setTimeout(() => void this.flush(), RETRY_MS);
    }
    if (this.#closed.aborted) this.db.close();
  }

  async clear(): Promise<void> {
    this.#unsaved = [];
    const transaction = (await this.db.open()).transaction(STORES, "readwrite");
    await Promise.all([...STORES.map((store) => transaction.objectStore(store).clear()), transaction.done]);
    if (!this.#closed.aborted) this.#tabs.postMessage("cleared");
  }

  /** Tells of what other tabs write. */
  watch(onChange: (change: AuditSummary[] | "cleared") => void, signal: AbortSignal): void {
    this.#tabs.addEventListener("message", ({ data }) => onChange(data as AuditSummary[] | "cleared"), { signal });
  }

  async #write(records: AuditRecord[]): Promise<void> {
    const db = await this.db.open();
    const transaction = db.transaction(STORES, "readwrite");
    // Unwrapped, as a promise for each request would cost more than the request.
    const raw = unwrap(transaction);
    const summaries = records.map(summarize);
    for (const summary of summaries) raw.objectStore("summaries").put(summary);
    for (const record of records) raw.objectStore("records").put(record);
    if (this.onQueued) for (const { id } of records) raw.objectStore("outbox").put(true, id);
    // Without this, a transaction begun as the page unloads is dropped.
    raw.commit();
    await transaction.done;
    if (!this.#closed.aborted) this.#tabs.postMessage(summaries);
    this.onQueued?.();
    if ((this.#writesUntilPruning -= records.length) > 0) return;
    this.#writesUntilPruning = WRITES_BETWEEN_PRUNINGS;
    prune(db).catch(() => {});
  }
}

async function prune(db: IDBPDatabase<AuditSchema>): Promise<void> {
  const excess = (await db.count("summaries")) - RETAINED_RECORDS;
  const last = excess > 0 ? (await db.getAllKeys("summaries", null, excess)).at(-1) : undefined;
  if (last) await Promise.all(STORES.map((store) => db.delete(store, IDBKeyRange.upperBound(last))));
}
