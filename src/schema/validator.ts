// Validation in a worker, with a deadline: a schema that is slow or hostile never freezes the page or blocks a call.
import { messageOf } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import type { JobWorker, StartWorker } from "../base/platform.ts";
import { workerQueue } from "../base/worker-queue.ts";
import type { Job } from "./validation-job.ts";
import type { Validate, Verdict } from "./verdict.ts";

const DEADLINE_MS = 2000;

export interface Validator {
  validate: Validate;
  /** Starts the worker ahead of the first call. */
  warm: () => void;
}

export function createValidator(startWorker: StartWorker, signal: AbortSignal): Validator {
  const run = workerQueue<Job, Verdict>(startWorker, DEADLINE_MS, signal);
  const compiled = new WeakMap<JsonObject, { key: number; worker: JobWorker }>();
  const forget: number[] = [];
  const dropped = new FinalizationRegistry<number>((key) => forget.push(key));
  let lastKey = 0;

  function jobFor(worker: JobWorker, schema: JsonObject, value: unknown): Job {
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
  function warm(): void {
    if (lastKey === 0) void validate({}, null);
  }
  return { validate, warm };
}
