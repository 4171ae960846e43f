// One configured command as a Streamable HTTP endpoint, of whichever era the program speaks.
import { randomUUID } from "node:crypto";
import type { RelayRequest } from "../../../relay/protocol.ts";
import type { CommandEntry } from "../../../server-lists/read.ts";
import { onAbort, sleep } from "../../../base/async.ts";
import { BridgeError, messageOf } from "../../../base/errors.ts";
import type { JsonObject } from "../../../base/json.ts";
import type { RelayedResponse } from "../response.ts";
import { StdioChild, readMessage } from "../../../host/stdio-child.ts";
import { ACCEPTED, errorReply } from "./outbox.ts";
import { StdioSession, type StartChild } from "./session.ts";
import { StatelessServer } from "./stateless.ts";

const MAX_PROCESSES = 32;
/** A process that has not answered yet may be a package runner that is still installing. */
const STARTING_PATIENCE_MS = 60_000;
/** How long a new process waits for the last to let go of its files and ports. */
const HANDOVER_MS = 1500;
const DONE: RelayedResponse = { status: 204, headers: {} };

export class StdioAdapter {
  readonly #start: StartChild;
  readonly #children = new Set<StdioChild>();
  readonly #sessions = new Map<string, StdioSession>();
  #stateless: StatelessServer | undefined;
  /** The tabs that share the stateless process. */
  readonly #tabs = new Map<AbortSignal, () => void>();
  /** The program is known to be from before 2026-07-28, so it is not probed again until a handshake fails. */
  #needsHandshake = false;
  /** Settles once a new process may start in place of the last. */
  #handover: Promise<unknown> | undefined;
  #probing: Promise<unknown> | undefined;

  constructor(command: CommandEntry, log: (line: string) => void) {
    this.#start = (onMessage) => {
      if (this.#children.size >= MAX_PROCESSES) {
        throw new BridgeError("unreachable", `This server already runs ${MAX_PROCESSES} times. Close some tabs.`);
      }
      const child = new StdioChild(command, log, onMessage);
      this.#children.add(child);
      void child.ended.then(() => this.#children.delete(child));
      return child;
    };
  }

  async handle(
    { method, headers, body = "" }: RelayRequest,
    signal: AbortSignal,
    tab: AbortSignal,
  ): Promise<RelayedResponse> {
    if (method === "RESTART") return this.#restart();
    if (method === "RELEASE") return this.#release(tab);
    const message = readMessage(body);
    if (method === "POST" && !message) return errorReply(400, null, -32700, "The body is not a JSON-RPC message.");
    const sessionId = headers["mcp-session-id"];
    if (sessionId === undefined) {
      if (!message) return errorReply(405, null, -32600, "Only POST works outside a session.");
      if (message.method === "initialize") return this.#initialize(message, body, signal, tab);
      if (!("id" in message)) return ACCEPTED;
      if (!this.#tabs.has(tab)) {
        const stopListening = onAbort(tab, () => this.#release(tab));
        this.#tabs.set(tab, stopListening);
      }
      return this.#postStateless(message, body, signal);
    }
    const session = this.#sessions.get(sessionId);
    if (!session) return errorReply(404, message?.id, -32001, "The session has ended.");
    if (message) return session.post(message, body, signal);
    if (method === "GET") return session.listen(signal);
    this.#sessions.delete(sessionId);
    this.#retire(session.child);
    return DONE;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#children].map((child) => child.stop()));
  }

  async #restart(): Promise<RelayedResponse> {
    this.#stateless = undefined;
    this.#sessions.clear();
    // The program may have been edited to speak another era.
    this.#handover = Promise.all([this.close(), this.#probing]).then(() => {
      this.#needsHandshake = false;
    });
    await this.#handover;
    return DONE;
  }

  #release(tab: AbortSignal): RelayedResponse {
    this.#tabs.get(tab)?.();
    this.#tabs.delete(tab);
    if (this.#tabs.size > 0) return DONE;
    if (this.#stateless) this.#retire(this.#stateless.child);
    this.#stateless = undefined;
    return DONE;
  }

  #retire(child: StdioChild, patienceMs?: number): void {
    this.#handover = Promise.race([child.stop(patienceMs), sleep(HANDOVER_MS)]);
  }

  async #postStateless(request: JsonObject, text: string, signal: AbortSignal): Promise<RelayedResponse> {
    await this.#handover;
    while (this.#probing) await this.#probing;
    signal.throwIfAborted();
    if (this.#stateless) return this.#stateless.post(request, text, signal);
    const refusal = errorReply(400, request.id, -32601, "This server needs the initialize handshake.");
    const isProbe = request.method === "server/discover";
    if (this.#needsHandshake) return refusal;

    const server = new StatelessServer(this.#start);
    // Anything but a probe comes from a client that knew the server before it was restarted.
    server.confirmed = !isProbe;
    const adopt = (): void => {
      this.#stateless = server;
      void server.child.ended.then(() => {
        if (this.#stateless === server) this.#stateless = undefined;
      });
    };
    if (!isProbe) {
      adopt();
      return server.post(request, text, signal);
    }
    const probing = server.probe(request, text, signal).then(
      (reply) => {
        this.#needsHandshake = !reply;
        if (reply) adopt();
        // The probe leaves some older servers unable to go on, so the handshake gets a new process.
        else this.#retire(server.child);
        return reply ?? refusal;
      },
      () => {
        this.#retire(server.child, STARTING_PATIENCE_MS);
        return refusal;
      },
    );
    this.#probing = probing.finally(() => (this.#probing = undefined));
    return probing;
  }

  async #initialize(
    request: JsonObject,
    text: string,
    signal: AbortSignal,
    tab: AbortSignal,
  ): Promise<RelayedResponse> {
    await this.#handover;
    signal.throwIfAborted();
    const id = randomUUID();
    const session = new StdioSession(this.#start);
    this.#sessions.set(id, session);
    const release = onAbort(tab, () => this.#retire(session.child));
    void session.child.ended.then(() => {
      this.#sessions.delete(id);
      release();
    });
    const abandon = (): void => {
      this.#needsHandshake = false;
      this.#retire(session.child);
    };
    const reply = await session.post(request, text, signal).catch((error: unknown) => {
      abandon();
      throw new BridgeError("unreachable", messageOf(error));
    });
    if (Array.isArray(reply.body) && readMessage(reply.body[0]!)?.error) {
      abandon();
      return reply;
    }
    return { ...reply, headers: { ...reply.headers, "mcp-session-id": id } };
  }
}
