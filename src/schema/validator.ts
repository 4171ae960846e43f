// Validation in a worker, with a deadline: a schema that is slow or hostile never freezes the page or blocks a call.
import { messageOf } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { workerQueue } from "../base/worker-queue.ts";
import type { Job } from "./validator-worker.ts";
import type { Validate, Verdict } from "./verdict.ts";

const DEADLINE_MS = 2000;

export interface Validator {
  validate: Validate;
  /** Starts the worker ahead of the first call. */
  warm(): void;
}

export function createValidator(startWorker: () => Worker, signal: AbortSignal): Validator {
  const run = workerQueue<Job, Verdict>(startWorker, DEADLINE_MS, signal);
  const compiled = new WeakMap<JsonObject, { key: number; worker: Worker }>();
  const forget: number[] = [];
  const dropped = new FinalizationRegistry<number>((key) => forget.push(key));
  let lastKey = 0;

  function jobFor(worker: Worker, schema: JsonObject, value: unknown): Job {
    const known = compiled.get(schema);
    if (known?.worker === worker) return { key: known.key, value, forget: forget.splice(0) };
    compiled.set(schema, { key: ++lastKey, worker });
    dropped.register(schema, lastKey);
    return { key: lastKey, schema, value, forget: forget.splice(0) };
  }

  const validate: Validate = (schema, value) =>
    run((worker) => jobFor(worker, schema, value)).catch((error: unknown) => ({
      status: "not-checked",
      reason: messageOf(error),
    }));
  return { validate, warm: () => void (lastKey || validate({}, null)) };
}
