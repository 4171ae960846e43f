// An MCP server of any era that a test can bend: it records what it receives, and any step can be replaced.
import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { text as readBody } from "node:stream/consumers";
import { listen } from "./http.ts";
import { listenSecurely, type SecureProtocol } from "./tls.ts";

export const text = (value: unknown) => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
});

/** A tool whose `run` gives the result. By default it echoes its arguments. */
export const tool = (name: string, extra = {}) => ({
  name,
  description: `The ${name} tool.`,
  inputSchema: { type: "object" },
  ...extra,
});

export const readTool = (name: string, extra = {}) => tool(name, { annotations: { readOnlyHint: true }, ...extra });

export const CORS = {
  "access-control-allow-origin": "*",
  "access-control-allow-methods": "GET, POST, DELETE",
  "access-control-allow-headers": "*, authorization",
  "access-control-expose-headers": "*",
  "access-control-max-age": "600",
};

export const sseEvent = (message: object, id?: string) =>
  `${id ? `id: ${id}\n` : ""}event: message\ndata: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;

export function openStream(response: ServerResponse) {
  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" }).flushHeaders();
  return response;
}

export function sendJson(response: ServerResponse, message: object, status = 200) {
  return response
    .writeHead(status, { "content-type": "application/json" })
    .end(JSON.stringify({ jsonrpc: "2.0", ...message }));
}

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  body: string;
  message: { id?; method?; params?; result? };
}

export interface MockOptions {
  era?: "stateless" | "session" | "sse";
  name?: string;
  tools?: object[];
  capabilities?: object;
  cors?: Record<string, string>;
  port?: number;
  /** Serves https, with this protocol alone. */
  secure?: SecureProtocol;
  /** Results by method, in place of the usual ones. */
  methods?: Record<string, (params, exchange: Exchange) => unknown>;
  /** Sees each request first. Returning anything truthy means that it has answered. */
  intercept?: (exchange: Exchange) => unknown;
}

export async function mockServer(options: MockOptions = {}) {
  const { era = "stateless", name = "mock", cors = CORS, capabilities = { tools: { listChanged: true } } } = options;
  const streams = new Set<ServerResponse>();
  const sessions = new Set<string>();
  /** For HTTP+SSE: each session's stream, by where it posts. */
  const endpoints = new Map<string, ServerResponse>();
  const received: (Exchange["message"] & { http: string; headers: IncomingMessage["headers"]; body: string })[] = [];
  const state = { tools: options.tools ?? [readTool("read"), tool("write")], intercept: options.intercept };
  const serverInfo = { name, version: "1.0.0" };
  const hold = (response: ServerResponse) =>
    streams.add(openStream(response).once("close", () => streams.delete(response)));

  const methods = {
    ...(era === "stateless"
      ? {
          "server/discover": () => ({
            supportedVersions: ["2026-07-28"],
            capabilities,
            _meta: { "io.modelcontextprotocol/serverInfo": serverInfo },
          }),
        }
      : {
          initialize: ({ protocolVersion }) => ({
            protocolVersion: era === "sse" ? "2024-11-05" : protocolVersion,
            capabilities,
            serverInfo,
          }),
          ping: () => ({}),
        }),
    "tools/list": () => ({ tools: state.tools }),
    "tools/call": (params, exchange) =>
      (state.tools.find((one) => one?.["name"] === params.name)?.["run"] ?? text)(params.arguments, exchange),
    ...options.methods,
  };

  async function answer(exchange: Exchange) {
    const { id, method, params } = exchange.message;
    if (!methods[method]) return { id, error: { code: -32601, message: "Method not found" } };
    try {
      const result = await methods[method](params, exchange);
      return {
        id,
        result: era === "stateless" ? { resultType: "complete", ttlMs: 0, cacheScope: "private", ...result } : result,
      };
    } catch (error) {
      return { id, error: { code: error.code ?? -32603, message: error.message, data: error.data } };
    }
  }

  async function serve(exchange: Exchange) {
    const { request, response, message } = exchange;
    const session = request.headers["mcp-session-id"] as string;
    if (request.url.split("?")[0] !== (era === "sse" && request.method === "POST" ? "/messages" : "/mcp"))
      return response.writeHead(404).end("Not found");
    if (era === "sse" && request.method === "GET") {
      const endpoint = `/messages?sessionId=${randomUUID()}`;
      endpoints.set(endpoint, response);
      return (hold(response), response.write(`event: endpoint\ndata: ${endpoint}\n\n`));
    }
    if (era === "sse" && !streams.has(endpoints.get(request.url)))
      return response.writeHead(404).end("No such session");
    if (era === "session" && message.method === "initialize") {
      response.setHeader("mcp-session-id", [...sessions.add(randomUUID())].at(-1));
    } else if (era === "session" && !sessions.has(session)) {
      return sendJson(
        response,
        { id: null, error: { code: -32000, message: "No valid session ID" } },
        session ? 404 : 400,
      );
    }
    if (era === "session" && request.method === "GET") return hold(response);
    if (request.method !== "POST") return response.writeHead(era === "session" ? 204 : 405).end();
    if (era === "stateless" && message.method === "initialize") {
      return sendJson(
        response,
        {
          id: message.id,
          error: { code: -32022, message: "Unsupported protocol version", data: { supported: ["2026-07-28"] } },
        },
        400,
      );
    }
    if (message.method === "subscriptions/listen") {
      return (
        hold(response),
        response.write(
          sseEvent({
            method: "notifications/subscriptions/acknowledged",
            params: { notifications: message.params.notifications },
          }),
        )
      );
    }
    if (message.id === undefined || !message.method) return response.writeHead(202).end();
    // The work begins before the request is accepted, so a tool can crash the server before any header.
    const answering = answer(exchange);
    if (era === "sse" && !response.headersSent) response.writeHead(202).end();
    const reply = await answering;
    if (era === "sse") endpoints.get(request.url).write(sseEvent(reply));
    else if (response.headersSent) response.end(sseEvent(reply));
    else sendJson(response, reply);
  }

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const body = await readBody(request).catch(() => "");
    const exchange = { request, response, body, message: body ? JSON.parse(body) : {} };
    for (const [header, value] of Object.entries(cors)) response.setHeader(header, value);
    received.push({ ...exchange.message, http: request.method, headers: request.headers, body });
    if (await state.intercept?.(exchange)) return;
    if (request.method === "OPTIONS") response.writeHead(204).end();
    else await serve(exchange);
  }

  const open = (port?: number) =>
    options.secure ? listenSecurely(options.secure, handle, port) : listen(handle, port);
  let host = await open(options.port);
  const notify = (method: string, params?: object) =>
    streams.forEach((stream) => stream.write(sseEvent({ method, params })));
  return Object.assign(state, {
    url: `${host.origin}/mcp`,
    origin: host.origin,
    port: host.port,
    received,
    streams,
    sessions,
    notify,
    sent: (method: string) => received.filter((message) => message.method === method),
    /** The tool calls that arrived, as `{ name, arguments }`. */
    calls: () =>
      received
        .filter(({ method }) => method === "tools/call")
        .map(({ params }) => ({ name: params.name, arguments: params.arguments })),
    setTools(tools: object[]) {
      state.tools = tools;
      notify("notifications/tools/list_changed");
    },
    /** For HTTP+SSE: ends the session that a request belongs to. */
    endSession({ request }: Exchange) {
      const stream = endpoints.get(request.url);
      streams.delete(stream);
      stream.destroy();
    },
    /** Cuts the connection that a request came on, as a worker that crashes does. */
    crash: ({ request }: Exchange) => ("dropConnections" in host ? host.dropConnections() : request.socket.destroy()),
    close: () => host.close(),
    /** Comes back on the same port after `close`, knowing no session. */
    async start() {
      sessions.clear();
      host = await open(host.port);
    },
  });
}
