// A 2026-07-28 server keeps no state, so one process serves every tab. Their ids would clash, and are swapped for ours.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio
import { randomUUID } from "node:crypto";
import { applyEdits, modify } from "jsonc-parser";
import { onAbort, sleep } from "../../../base/async.ts";
import { BridgeError } from "../../../base/errors.ts";
import { valueAt, type JsonObject } from "../../../base/json.ts";
import { RPC_CODES } from "../../../mcp/jsonrpc.ts";
import type { RelayedResponse } from "../response.ts";
import type { StdioChild } from "../../../host/stdio-child.ts";
import { Outbox } from "./outbox.ts";
import type { StartChild } from "./session.ts";

interface OpenRequest {
  outbox: Outbox;
  request: JsonObject;
}

const TOKEN_PATH = ["params", "_meta", "progressToken"];
const TOKEN_SUFFIX = "-progress";
/** Where a notification names the request that it belongs to. */
const OWNER_PATHS = [
  ["params", "_meta", "io.modelcontextprotocol/subscriptionId"],
  ["params", "progressToken"],
  ["params", "requestId"],
];
/** How long after answering a later request a server may still answer the probe. */
const PROBE_GRACE_MS = 500;

export class StatelessServer {
  readonly child: StdioChild;
  /** Whether it has been seen to speak 2026-07-28. */
  confirmed = false;
  readonly #calls = new Map<string, OpenRequest>();
  #onAwake: (() => void) | undefined;

  constructor(start: StartChild) {
    this.child = start((message, text) => this.#receive(message, text));
    void this.child.ended.then((how) => {
      for (const { outbox } of this.#calls.values()) outbox.fail(new BridgeError("network", how));
    });
  }

  post(request: JsonObject, text: string, signal: AbortSignal): Promise<RelayedResponse> {
    const id = randomUUID();
    const outbox = new Outbox();
    this.#calls.set(id, { outbox, request });
    // Edited as text, so that long numbers keep their digits.
    const edits = modify(text, ["id"], id, {});
    if (valueAt(request, TOKEN_PATH) !== undefined) edits.push(...modify(text, TOKEN_PATH, id + TOKEN_SUFFIX, {}));
    this.child.send(applyEdits(text, edits));
    onAbort(signal, () => {
      if (this.#calls.delete(id) && this.confirmed) {
        this.child.send(
          JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } }),
        );
      }
      outbox.fail(signal.reason);
    });
    return outbox.reply;
  }

  /**
   * Sends the first request, and gives its reply unless the server turns out to be an older one. Such a server may
   * ignore what it does not know, which looks like a slow start. But it answers a ping, and that tells the two apart.
   */
  async probe(request: JsonObject, text: string, signal: AbortSignal): Promise<RelayedResponse | undefined> {
    const reply = this.post(request, text, signal).catch((error: unknown) => {
      if (signal.aborted) throw error;
      return undefined;
    });
    const awake = new Promise<void>((resolve) => (this.#onAwake = resolve));
    const params = { _meta: valueAt(request, ["params", "_meta"]) };
    this.child.send(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping", params }));
    const answer = await Promise.race([reply, awake.then(() => sleep(PROBE_GRACE_MS))]);
    return this.confirmed ? (answer ?? reply) : undefined;
  }

  /** Our id for the request that a message from the server belongs to. */
  #ownerOf(message: JsonObject, isResponse: boolean): string | undefined {
    const named = isResponse ? message.id : OWNER_PATHS.map((path) => valueAt(message, path)).find(Boolean);
    if (typeof named === "string") return named.replace(TOKEN_SUFFIX, "");
    if (isResponse) return undefined;
    // A log message names no request, so it goes with the latest.
    return [...this.#calls].findLast(([, { request }]) => request.method !== "subscriptions/listen")?.[0];
  }

  #receive(message: JsonObject, text: string): void {
    const isResponse = !("method" in message);
    // 2026-07-28 has no ping, so a server that does not know it may yet answer the probe.
    if (isResponse && valueAt(message, ["error", "code"]) !== RPC_CODES.methodNotFound) this.#onAwake?.();
    const id = this.#ownerOf(message, isResponse);
    if (id === undefined) return;
    const call = this.#calls.get(id);
    if (!call || (!isResponse && !this.confirmed)) return;
    const restored = text
      .replaceAll(`"${id}"`, () => JSON.stringify(call.request.id))
      .replaceAll(`"${id}${TOKEN_SUFFIX}"`, () => JSON.stringify(valueAt(call.request, TOKEN_PATH)));
    if (!isResponse) return call.outbox.push(restored);
    const discovered = Array.isArray(valueAt(message, ["result", "supportedVersions"]));
    this.confirmed ||= discovered || valueAt(message, ["error", "code"]) === RPC_CODES.unsupportedVersion;
    this.#calls.delete(id);
    call.outbox.finish(restored);
  }
}
