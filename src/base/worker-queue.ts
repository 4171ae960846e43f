// Work that a server's input could make endless runs in a worker, which is ended when a job overruns.
import { BridgeError, messageOf } from "./errors.ts";
import type { JobWorker, StartWorker } from "./platform.ts";

const START_DEADLINE_MS = 15_000;

type WorkerReply<R> = "ready" | { value: R } | { error: string };

interface Waiting<J, R> {
  job: (worker: JobWorker) => J;
  resolve(value: R): void;
  reject(error: BridgeError): void;
}

/**
 * Rejects with "timeout" for a job that overran, "unreachable" where the worker cannot run, and "internal" where
 * the job threw. A job is built for the worker that gets it, as a new worker knows nothing of the last one's jobs.
 */
export type RunJob<J, R> = (job: (worker: JobWorker) => J) => Promise<R>;

export function workerQueue<J, R>(startWorker: StartWorker, deadlineMs: number, signal: AbortSignal): RunJob<J, R> {
  /** The worker answers in order, so the first of these is the one that it is working on. */
  let queue: Waiting<J, R>[] = [];
  let worker: JobWorker | undefined;
  let deadline: ReturnType<typeof setTimeout> | undefined;
  let ready = false;
  const unavailable = (cause?: unknown): BridgeError =>
    new BridgeError("unreachable", "its worker could not be started", { cause });

  function watchFirst(): void {
    clearTimeout(deadline);
    if (queue.length === 0) return;
    deadline = ready
      ? setTimeout(() => restart(1, new BridgeError("timeout", "it took too long")), deadlineMs)
      : setTimeout(() => restart(Infinity, unavailable()), START_DEADLINE_MS);
  }

  /** Ends the worker, gives up on the first jobs, and hands the others to a new one. */
  function restart(givenUp: number, error: BridgeError): void {
    worker?.terminate();
    const jobs = queue;
    worker = undefined;
    ready = false;
    queue = [];
    watchFirst();
    for (const job of jobs.splice(0, givenUp)) job.reject(error);
    jobs.forEach(post);
  }

  function start(): JobWorker {
    signal.throwIfAborted();
    const started = startWorker({
      // A worker that has been ended may still have something on its way.
      onError: (cause) => started === worker && restart(Infinity, unavailable(cause)),
      onMessage: (reply) => started === worker && receive(reply as WorkerReply<R>),
    });
    return started;
  }

  function receive(reply: WorkerReply<R>): void {
    if (reply === "ready") ready = true;
    else if ("value" in reply) queue.shift()?.resolve(reply.value);
    else queue.shift()?.reject(new BridgeError("internal", reply.error));
    watchFirst();
  }

  function post(waiting: Waiting<J, R>): void {
    try {
      worker ??= start();
      worker.postMessage(waiting.job(worker));
      queue.push(waiting);
      if (queue.length === 1) watchFirst();
    } catch (error) {
      waiting.reject(worker ? new BridgeError("internal", messageOf(error)) : unavailable(error));
    }
  }

  signal.addEventListener("abort", () => restart(Infinity, unavailable()));
  return (job) => new Promise((resolve, reject) => post({ job, resolve, reject }));
}

/** The worker's side. It says that it is ready, and returns the function that takes each job. */
export function serveJobs<J, R>(work: (job: J) => R, send: (reply: WorkerReply<R>) => void): (job: J) => void {
  send("ready");
  return (job) => {
    try {
      send({ value: work(job) });
    } catch (error) {
      send({ error: messageOf(error) });
    }
  };
}
