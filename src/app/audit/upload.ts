// Sends audit records to an endpoint that the person or the site names, at least once each.
import { deferred, abortable, sleep } from "../../base/async.ts";
import { messageOf } from "../../base/errors.ts";
import { backoffMs } from "../../mcp/recovery.ts";
import { toJsonLine } from "./export.ts";
import { AuditReader, type AuditLog } from "./reader.ts";
import { queueKey, queueOf, type AuditStore } from "./store.ts";

const BATCH = 100;
/** Under the 1 MB that many servers stop at. */
const BATCH_CHARS = 250_000;
const TIMEOUT_MS = 30_000;

/**
 * 0.1.0 did not note whom a record was queued for. Its queue passes to the endpoint that was left set, and with none
 * given, as before another is chosen, it is dropped.
 */
export async function settleOldQueue(store: AuditStore, endpoint?: string): Promise<void> {
  const bareIds = IDBKeyRange.upperBound("~");
  const { store: outbox, done } = (await store.db.open()).transaction("outbox", "readwrite");
  const ids = (await outbox.getAllKeys(bareIds)) as string[];
  const moves = endpoint ? ids.map((id) => outbox.put(true, queueKey(endpoint, id))) : [];
  await Promise.all([...moves, outbox.delete(bareIds), done]);
}

/** Says whether there was anything to send. */
async function sendBatch(log: AuditLog, endpoint: string, signal: AbortSignal, most = BATCH): Promise<boolean> {
  const db = await log.audit.db.open();
  const ids = (await db.getAllKeys("outbox", queueOf(endpoint), most)).map((key) => key[1]!);
  if (ids.length === 0) return false;
  const records = await Promise.all(ids.map((id) => db.get("records", id)));
  const reader = new AuditReader(log);
  const redacted = await reader.redact(records.filter((record) => record !== undefined));
  if (reader.hasWithheld) throw new Error("a redaction rule failed on a record");
  const body = redacted.map(toJsonLine).join("");
  const inHalves = (): Promise<boolean> => sendBatch(log, endpoint, signal, ids.length >> 1);
  if (body.length > BATCH_CHARS && ids.length > 1) return inHalves();
  const headers = { "content-type": "application/x-ndjson" };
  const response = await fetch(endpoint, {
    method: "POST",
    headers,
    body,
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
  });
  if (response.status === 413 && ids.length > 1) return inHalves();
  // One record that the endpoint will never take must not hold up the rest. It stays in the local log.
  if (!response.ok && response.status !== 413) throw new Error(`it answered HTTP ${response.status}`);

  // A call that ended while its first record was on the way stays queued, to be sent again with its outcome.
  const transaction = db.transaction(["records", "outbox"], "readwrite");
  for (const [index, id] of ids.entries()) {
    const now = await transaction.objectStore("records").get(id);
    if (now?.durationMs === records[index]?.durationMs)
      void transaction.objectStore("outbox").delete(queueKey(endpoint, id));
  }
  await transaction.done;
  return true;
}

/** Runs until the signal aborts. `onStatus` gets the reason while sending fails, and `undefined` once it works. */
export async function uploadRecords(
  log: AuditLog,
  endpoint: string,
  onStatus: (failure?: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const { audit: store } = log;
  // Where storage fails, the first batch says so.
  await settleOldQueue(store, endpoint).catch(() => {});
  for (let failures = 0; !signal.aborted;) {
    const queued = deferred();
    store.onQueued = queued.resolve;
    try {
      // One tab at a time, so that two do not send the same batch.
      const sent = await navigator.locks.request(`${store.name}:upload`, { signal }, () =>
        sendBatch(log, endpoint, signal),
      );
      failures = 0;
      onStatus();
      if (!sent) await abortable(queued.promise, signal);
    } catch (error) {
      if (signal.aborted) return;
      onStatus(error instanceof TypeError ? "it is unreachable, or closed to this page by CORS" : messageOf(error));
      await sleep(backoffMs(failures++), signal).catch(() => {});
    }
  }
}
