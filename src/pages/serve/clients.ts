// Which desk an HTTP request belongs to.
import { randomUUID } from "node:crypto";
import {
  createMcpHandler,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { Desk } from "./desk.ts";
import { toolsByHandle } from "./handles.ts";
import { connectedServer, createServer, toolsOf, type ToolSource } from "./mcp-server.ts";
import type { Pool } from "./pool.ts";

/** Few of these have a page open at once. The pool sees to that. */
const MAX_CLIENTS = 1_000;

interface Client {
  desk: () => Desk;
  fetch?: (request: Request) => Promise<Response>;
  close: () => Promise<unknown>;
}

export class Clients {
  readonly #pool: Pool;
  readonly #known = new LRUCache<string, Client>({ max: MAX_CLIENTS, disposeAfter: (client) => void client.close() });

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  async answer(request: Request, addresses: URL[]): Promise<Response> {
    const scope = addresses.join(" ");
    if (await isLegacyRequest(request)) {
      const id = request.headers.get("mcp-session-id");
      if (id === null) return this.#startSession(request, addresses, scope);
      const error = { code: -32001, message: "Session not found" };
      return (
        this.#known.get(`session ${id} ${scope}`)?.fetch?.(request) ??
        Response.json({ jsonrpc: "2.0", id: null, error }, { status: 404 })
      );
    }
    const name = new URL(request.url).searchParams.get("client") ?? "";
    const key = `named ${JSON.stringify(name)} ${scope}`;
    if (!this.#known.has(key)) this.#known.set(key, name ? this.#named(addresses) : this.#anonymous(addresses, scope));
    return this.#known.get(key)!.fetch!(request);
  }

  close(): void {
    this.#known.clear();
  }

  /** A 2025 client. The SDK's stateless fallback could never tell it of changes. */
  async #startSession(request: Request, addresses: URL[], scope: string): Promise<Response> {
    const desk = new Desk(this.#pool, addresses);
    const server = connectedServer(desk);
    const fetch = (next: Request): Promise<Response> => transport.handleRequest(next);
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) =>
        void this.#known.set(`session ${id} ${scope}`, {
          desk: () => desk,
          fetch,
          close: () => Promise.all([desk.close(), server.close()]),
        }),
      onsessionclosed: (id) => void this.#known.delete(`session ${id} ${scope}`),
    });
    await server.connect(transport);
    return fetch(request);
  }

  #modern(source: ToolSource, desk: () => Desk): Client & { announce: () => void } {
    const handler = createMcpHandler(() => createServer(source), { legacy: "reject" });
    return {
      desk,
      fetch: (request) => handler.fetch(request),
      announce: () => handler.notify.toolsChanged(),
      close: () => Promise.all([desk().close(), handler.close()]),
    };
  }

  /** A 2026 client that names itself in the URL. */
  #named(addresses: URL[]): Client {
    const desk = new Desk(this.#pool, addresses);
    const client = this.#modern(toolsOf(desk), () => desk);
    desk.listeners.add(client.announce);
    return client;
  }

  /** Every 2026 client that does not. */
  #anonymous(addresses: URL[], scope: string): Client {
    const fresh = (): Desk => {
      const desk = new Desk(this.#pool, addresses);
      desk.listeners.add(() => client.announce());
      return desk;
    };
    let spare = fresh();
    const source = toolsByHandle({
      spare: () => spare,
      find: (handle) => this.#known.get(`handle ${handle} ${scope}`)?.desk(),
      claimSpare: (handle) => {
        const desk = spare;
        spare = fresh();
        desk.listeners.clear();
        this.#known.set(`handle ${handle} ${scope}`, { desk: () => desk, close: () => desk.close() });
        return desk;
      },
    });
    const client = this.#modern(source, () => spare);
    return client;
  }
}
