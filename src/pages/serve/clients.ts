// Which desk an HTTP request belongs to.
import { randomUUID } from "node:crypto";
import {
  createMcpHandler,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { valueAt } from "../../base/json.ts";
import { Desk } from "./desk.ts";
import { toolsByHandle } from "./handles.ts";
import { connectedServer, createServer, toolsOf } from "./mcp-server.ts";
import type { Pool } from "./pool.ts";

/** Few of these have a page open at once. The pool sees to that. */
const MAX_CLIENTS = 1_000;

const CLIENT_INFO = ["params", "_meta", "io.modelcontextprotocol/clientInfo"];

interface Client {
  fetch: (request: Request) => Promise<Response>;
  close: () => Promise<unknown>;
}

const closingCache = <T extends Pick<Client, "close">>(): LRUCache<string, T> =>
  new LRUCache<string, T>({ max: MAX_CLIENTS, disposeAfter: (value) => void value.close() });

export class Clients {
  readonly #pool: Pool;
  readonly #known = closingCache<Client>();
  readonly #byHandle = closingCache<Desk>();

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  async answer(request: Request, addresses: URL[]): Promise<Response> {
    const scope = addresses.join(" ");
    const body: unknown = await request
      .clone()
      .json()
      .catch(() => undefined);
    if (await isLegacyRequest(request, body)) {
      const id = request.headers.get("mcp-session-id");
      if (id === null) return this.#startSession(request, addresses, scope);
      const error = { code: -32001, message: "Session not found" };
      return (
        this.#known.get(`session ${id} ${scope}`)?.fetch(request) ??
        Response.json({ jsonrpc: "2.0", id: null, error }, { status: 404 })
      );
    }
    const name = new URL(request.url).searchParams.get("client");
    const key = JSON.stringify([scope, name, name ? null : valueAt(body, [...CLIENT_INFO, "name"])]);
    if (!this.#known.has(key)) this.#known.set(key, this.#sessionless(addresses, scope, Boolean(name)));
    return this.#known.get(key)!.fetch(request);
  }

  close(): void {
    this.#known.clear();
    this.#byHandle.clear();
  }

  /** A 2025 client. The SDK's stateless fallback could never tell it of changes. */
  async #startSession(request: Request, addresses: URL[], scope: string): Promise<Response> {
    const desk = new Desk(this.#pool, addresses);
    const server = connectedServer(desk);
    const client: Client = {
      fetch: (next) => transport.handleRequest(next),
      close: () => Promise.all([desk.close(), server.close()]),
    };
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void this.#known.set(`session ${id} ${scope}`, client),
      onsessionclosed: (id) => void this.#known.delete(`session ${id} ${scope}`),
    });
    await server.connect(transport);
    return client.fetch(request);
  }

  /**
   * The 2026 clients that look alike. One that names itself in the URL has a desk of its own, and so has the only one
   * of its kind to have arrived, which a client does with `server/discover`. Otherwise, state goes by handles.
   */
  #sessionless(addresses: URL[], scope: string, isNamed: boolean): Client {
    const fresh = (): Desk => {
      const created = new Desk(this.#pool, addresses);
      created.listeners.add(() => handler.notify.toolsChanged());
      return created;
    };
    let desk = fresh();
    const takeDesk = (): Desk => {
      const taken = desk;
      taken.listeners.clear();
      desk = fresh();
      return taken;
    };
    const byHandle = toolsByHandle({
      spare: () => desk,
      find: (handle) => this.#byHandle.get(`${handle} ${scope}`),
      claimSpare: (handle) => {
        this.#byHandle.set(`${handle} ${scope}`, desk);
        return takeDesk();
      },
    });
    // A public server cannot trust strangers to announce themselves.
    let arrived: "none" | "one" | "unknown" = this.#pool.options.open.publicOnly ? "unknown" : "none";
    const handler = createMcpHandler(() => createServer(isNamed || arrived === "one" ? toolsOf(desk) : byHandle), {
      legacy: "reject",
    });
    return {
      fetch(request) {
        const arrives = request.headers.get("mcp-method") === "server/discover";
        if (arrived === "none") arrived = arrives ? "one" : "unknown";
        else if (arrived === "one" && arrives && !isNamed) {
          arrived = "unknown";
          void takeDesk().close();
          handler.notify.toolsChanged();
        }
        return handler.fetch(request);
      },
      close: () => Promise.all([desk.close(), handler.close()]),
    };
  }
}
