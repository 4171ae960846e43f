// A server from before 2026-07-28 serves one client, so each session has a process of its own.
import { onAbort } from "../../../base/async.ts";
import { BridgeError } from "../../../base/errors.ts";
import { valueAt, type JsonObject } from "../../../base/json.ts";
import type { RelayedResponse } from "../response.ts";
import type { StdioChild } from "../../../host/stdio-child.ts";
import { ACCEPTED, Outbox } from "./outbox.ts";

export type StartChild = (onMessage: (message: JsonObject, text: string) => void) => StdioChild;

const MAX_BACKLOG = 1000;

export class StdioSession {
  readonly child: StdioChild;
  readonly #waiting = new Map<unknown, { outbox: Outbox; progressToken: unknown }>();
  /** What the server said while no stream was open. */
  readonly #backlog: string[] = [];
  #listener: Outbox | undefined;

  constructor(start: StartChild) {
    this.child = start((message, text) => this.#receive(message, text));
    void this.child.ended.then((how) => {
      for (const { outbox } of this.#waiting.values()) outbox.fail(new BridgeError("network", how));
      this.#listener?.open().end();
    });
  }

  async post(message: JsonObject, text: string, signal: AbortSignal): Promise<RelayedResponse> {
    this.child.send(text);
    if (!("method" in message && "id" in message)) return ACCEPTED;
    const outbox = new Outbox();
    this.#waiting.set(message.id, { outbox, progressToken: valueAt(message, ["params", "_meta", "progressToken"]) });
    onAbort(signal, () => {
      this.#waiting.delete(message.id);
      outbox.fail(signal.reason);
    });
    return outbox.reply;
  }

  listen(signal: AbortSignal): Promise<RelayedResponse> {
    this.#listener?.open().end();
    const outbox = new Outbox();
    this.#listener = outbox;
    outbox.open();
    for (const text of this.#backlog.splice(0)) outbox.push(text);
    onAbort(signal, () => {
      if (this.#listener === outbox) this.#listener = undefined;
      outbox.fail(signal.reason);
    });
    return outbox.reply;
  }

  #receive(message: JsonObject, text: string): void {
    if (!("method" in message)) {
      this.#waiting.get(message.id)?.outbox.finish(text);
      this.#waiting.delete(message.id);
      return;
    }
    const token = valueAt(message, ["params", "progressToken"]);
    const calls = [...this.#waiting.values()];
    const owner = token === undefined ? undefined : calls.find(({ progressToken }) => progressToken === token);
    const outbox = owner?.outbox ?? this.#listener ?? calls.at(-1)?.outbox;
    if (outbox) return outbox.push(text);
    this.#backlog.push(text);
    if (this.#backlog.length > MAX_BACKLOG) this.#backlog.shift();
  }
}
