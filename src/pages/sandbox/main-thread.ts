// The worker's line to the main thread.
import { receiveMessageOnPort, type MessagePort } from "node:worker_threads";
import { deferred, type Deferred } from "../../base/async.ts";
import { PAGE_LIMITS } from "../limits.ts";
import {
  BACKLOG,
  REPLIED,
  RUNNING,
  type FromWorker,
  type HostReply,
  type Services,
  type WorkerData,
} from "./messages.ts";

const MAX_BACKLOG = 4_000_000;

type ServiceValue<S extends keyof Services> = Awaited<ReturnType<Services[S]>>;

function unwrap<T>(reply: HostReply): T {
  if ("error" in reply) throw new Error(reply.error);
  return reply.value as T;
}

export class MainThread {
  readonly #port: MessagePort;
  readonly #data: WorkerData;
  readonly #pending = new Map<number, Deferred<HostReply>>();
  #pendingChars = 0;
  #lastId = 0;
  #lastTask = 0;

  constructor(port: MessagePort, data: WorkerData) {
    this.#port = port;
    this.#data = data;
  }

  /** Runs page code where the watchdog can see it. */
  watched(task: () => void): void {
    this.#lastTask = (this.#lastTask % 1e9) + 1;
    Atomics.store(this.#data.shared, RUNNING, this.#lastTask);
    try {
      task();
    } finally {
      Atomics.store(this.#data.shared, RUNNING, 0);
    }
  }

  /** Returns the message's length. A page that talks faster than the main thread reads is made to wait. */
  tell(message: FromWorker): number {
    const { shared } = this.#data;
    let backlog = Atomics.load(shared, BACKLOG);
    while (backlog > MAX_BACKLOG) {
      Atomics.wait(shared, BACKLOG, backlog);
      backlog = Atomics.load(shared, BACKLOG);
    }
    const json = JSON.stringify(message);
    Atomics.add(shared, BACKLOG, json.length);
    this.#port.postMessage(json);
    return json.length;
  }

  async request<S extends keyof Services>(service: S, ...args: Parameters<Services[S]>): Promise<ServiceValue<S>> {
    if (this.#pending.size >= PAGE_LIMITS.pendingRequests || this.#pendingChars > PAGE_LIMITS.responseBytes) {
      throw new Error("The page has too many requests under way.");
    }
    const reply = deferred<HostReply>();
    const id = ++this.#lastId;
    this.#pending.set(id, reply);
    const length = this.tell({ type: "request", id, service, args });
    this.#pendingChars += length;
    return unwrap<ServiceValue<S>>(await reply.promise.finally(() => (this.#pendingChars -= length)));
  }

  hearReply(id: number, reply: HostReply): void {
    this.#pending.get(id)?.resolve(reply);
    this.#pending.delete(id);
  }

  /** Blocks until the reply comes. Waiting for a module is the network's time, not the page's. */
  wait<S extends keyof Services>(service: S, ...args: Parameters<Services[S]>): ServiceValue<S> {
    const { shared, blockingPort } = this.#data;
    Atomics.store(shared, REPLIED, 0);
    this.tell({ type: "request", service, args });
    const task = Atomics.load(shared, RUNNING);
    if (service === "script") Atomics.store(shared, RUNNING, -task);
    Atomics.wait(shared, REPLIED, 0);
    Atomics.store(shared, RUNNING, task);
    return unwrap(receiveMessageOnPort(blockingPort)?.message as HostReply);
  }
}
