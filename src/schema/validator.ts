// Validation in a worker, with a deadline: a schema that is slow or hostile never freezes the page or blocks a call.
import type { JsonObject } from "../base/json.ts";
import type { Job } from "./validator-worker.ts";
import type { Validate, Verdict } from "./verdict.ts";

const START_DEADLINE_MS = 15_000;
const CHECK_DEADLINE_MS = 2_000;

export interface Validator {
  validate: Validate;
  /** Starts the worker ahead of the first call. */
  warm(): void;
}

interface Waiting {
  schema: JsonObject;
  value: unknown;
  resolve: (verdict: Verdict) => void;
}

export function createValidator(startWorker: () => Worker, signal: AbortSignal): Validator {
  /** The worker answers in order, so the first of these is the one that it is working on. */
  let queue: Waiting[] = [];
  let keys = new WeakMap<JsonObject, number>();
  let lastKey = 0;
  let worker: Worker | undefined;
  let deadline: ReturnType<typeof setTimeout> | undefined;
  let ready = false;
  const dropped = new FinalizationRegistry<number>((forget) => worker?.postMessage({ forget } satisfies Job));

  function watchFirst(): void {
    clearTimeout(deadline);
    if (queue.length === 0) return;
    deadline = ready
      ? setTimeout(() => restart(1, "checking it took too long"), CHECK_DEADLINE_MS)
      : setTimeout(() => restart(Infinity, "the validator did not start"), START_DEADLINE_MS);
  }

  /** Ends the worker, gives up on the first jobs, and hands the others to a new one. */
  function restart(givenUp: number, reason: string): void {
    worker?.terminate();
    const jobs = queue;
    [worker, ready, queue, keys] = [undefined, false, [], new WeakMap()];
    watchFirst();
    for (const job of jobs.splice(0, givenUp)) job.resolve({ status: "not-checked", reason });
    jobs.forEach(post);
  }

  function start(): Worker {
    if (worker) return worker;
    worker = startWorker();
    worker.onerror = (): void => restart(Infinity, "the validator's worker failed to load");
    worker.onmessage = ({ data }: MessageEvent<Verdict | "ready">): void => {
      if (data === "ready") ready = true;
      else queue.shift()?.resolve(data);
      watchFirst();
    };
    return worker;
  }

  function post(job: Waiting): void {
    const known = keys.get(job.schema);
    const key = known ?? ++lastKey;
    try {
      signal.throwIfAborted();
      start().postMessage({ key, schema: known ? undefined : job.schema, value: job.value } satisfies Job);
    } catch (error) {
      return job.resolve({ status: "not-checked", reason: String(error) });
    }
    if (!known) {
      keys.set(job.schema, key);
      dropped.register(job.schema, key);
    }
    if (queue.push(job) === 1) watchFirst();
  }

  const validate: Validate = (schema, value) => new Promise((resolve) => post({ schema, value, resolve }));
  signal.addEventListener("abort", () => restart(Infinity, "the validator was closed"));
  return { validate, warm: () => void (worker ?? validate({}, null)) };
}
