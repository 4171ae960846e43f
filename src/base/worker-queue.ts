// Work that a server's input could make endless runs in a worker, which is ended when a job overruns.
import { BridgeError, messageOf } from "./errors.ts";

const START_DEADLINE_MS = 15_000;

type WorkerReply<R> = "ready" | { value: R } | { error: string };

interface Waiting<J, R> {
  job: (worker: Worker) => J;
  resolve(value: R): void;
  reject(error: BridgeError): void;
}

/**
 * Rejects with "timeout" for a job that overran, "unreachable" where the worker cannot run, and "internal" where
 * the job threw. A job is built for the worker that gets it, as a new worker knows nothing of the last one's jobs.
 */
export type RunJob<J, R> = (job: (worker: Worker) => J) => Promise<R>;

export function workerQueue<J, R>(startWorker: () => Worker, deadlineMs: number, signal: AbortSignal): RunJob<J, R> {
  /** The worker answers in order, so the first of these is the one that it is working on. */
  let queue: Waiting<J, R>[] = [];
  let worker: Worker | undefined;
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
    [worker, ready, queue] = [undefined, false, []];
    watchFirst();
    for (const job of jobs.splice(0, givenUp)) job.reject(error);
    jobs.forEach(post);
  }

  function start(): Worker {
    signal.throwIfAborted();
    const started = startWorker();
    started.onerror = (event): void => restart(Infinity, unavailable(event));
    started.onmessage = ({ data }: MessageEvent<WorkerReply<R>>): void => {
      if (data === "ready") ready = true;
      else if ("value" in data) queue.shift()?.resolve(data.value);
      else queue.shift()?.reject(new BridgeError("internal", data.error));
      watchFirst();
    };
    return started;
  }

  function post(waiting: Waiting<J, R>): void {
    try {
      worker ??= start();
      worker.postMessage(waiting.job(worker));
      if (queue.push(waiting) === 1) watchFirst();
    } catch (error) {
      waiting.reject(worker ? new BridgeError("internal", messageOf(error)) : unavailable(error));
    }
  }

  signal.addEventListener("abort", () => restart(Infinity, unavailable()));
  return (job) => new Promise((resolve, reject) => post({ job, resolve, reject }));
}

/** The worker's side. */
export function serveJobs<J, R>(work: (job: J) => R): void {
  onmessage = ({ data }: MessageEvent<J>): void => {
    try {
      postMessage({ value: work(data) } satisfies WorkerReply<R>);
    } catch (error) {
      postMessage({ error: messageOf(error) } satisfies WorkerReply<R>);
    }
  };
  postMessage("ready" satisfies WorkerReply<R>);
}
