// A DevTools protocol client, over whatever carries its messages.
import { deferred, type Deferred } from "../../base/async.ts";
import { BridgeError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";

interface DevToolsMessage {
  id?: number;
  result?: JsonObject;
  error?: { message: string };
  method?: string;
  params?: unknown;
  sessionId?: string;
}

export type DevToolsListener = (method: string, params: never, sessionId?: string) => void;

export class DevToolsClient {
  readonly listeners = new Set<DevToolsListener>();
  readonly #life = new AbortController();
  readonly ended = this.#life.signal;
  readonly #pending = new Map<number, Deferred<JsonObject>>();
  readonly #write: (json: string) => void;
  readonly close: () => Promise<void>;
  #lastId = 0;

  constructor(write: (json: string) => void, close: () => Promise<void>) {
    this.#write = write;
    this.close = close;
  }

  async send<T = JsonObject>(method: string, params: object = {}, sessionId?: string): Promise<T> {
    this.ended.throwIfAborted();
    const reply = deferred<JsonObject>();
    const id = ++this.#lastId;
    this.#pending.set(id, reply);
    this.#write(JSON.stringify({ id, method, params, sessionId }));
    return (await reply.promise) as T;
  }

  hear(json: string): void {
    const { id, result = {}, error, method = "", params, sessionId } = JSON.parse(json) as DevToolsMessage;
    if (id === undefined) return this.listeners.forEach((listener) => listener(method, params as never, sessionId));
    if (error) this.#pending.get(id)?.reject(new BridgeError("rpc", `Chrome refused: ${error.message}`));
    else this.#pending.get(id)?.resolve(result);
    this.#pending.delete(id);
  }

  end(message: string): void {
    this.#life.abort(new BridgeError("session-lost", message));
    for (const reply of this.#pending.values()) reply.reject(this.ended.reason);
    this.#pending.clear();
  }
}
